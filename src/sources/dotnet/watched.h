/* A running application as the source of counters sees it. It is its target's listener. All is
 * under the drainer's lock. */
#pragma once
#include "sources/dotnet/application.h"
#include "sources/dotnet/needs.h"

struct dotnet_watched {
    struct dotnet_target *target;
    struct dotnet_application application;
    struct event_counts *counts; /* of the whole source */

    /* Private. */
    char name[DOTNET_MAX_NAME + 16]; /* of its instance; empty until it is planned for */
    struct buffer labels;
    struct dotnet_needs needs;
    bool is_planned;
    uint64_t census_until_ms; /* 0 when none is under way */
};

/* False when out of memory. */
bool dotnet_watched_adopt(struct dotnet_target *target, struct dotnet_catalog *catalog,
                          struct event_counts *counts);
void dotnet_watched_abandon(struct dotnet_target *target);
struct dotnet_watched *dotnet_watched_of(const struct dotnet_target *target);

/* Gives it its name, which is that of its target and the number, and makes its wishes if anything
 * has changed. A single read wishes for names at most. */
void dotnet_watched_plan(struct dotnet_watched *self, unsigned number, struct question question,
                         bool is_new_selection);
/* Whether a session has yet to start, or to bring its first reports within that time. */
bool dotnet_watched_is_warming(const struct dotnet_watched *self, uint64_t soon_ms);
/* Adds its rows to the catalog's frames, and its problems to the reading. */
void dotnet_watched_fill(struct dotnet_watched *self, struct reading *reading);
