/* All the .NET processes of this machine, as they come and go. Its owner scans, says what it wishes
 * of each target, and commits; the draining thread does the rest. One owning thread at a time. */
#pragma once
#include "sources/dotnet/finder.h"
#include "sources/dotnet/target.h"

enum { DOTNET_MAX_TARGETS = 200 };

struct dotnet_attacher_setup {
    const char *proc_root;
    /* Gives a new target its listener; false when out of memory. These two may be NULL, and are
     * called by the owning thread. */
    bool (*adopt)(void *context, struct dotnet_target *target);
    void (*abandon)(struct dotnet_target *target);
    void *context;
};

struct dotnet_attacher {
    struct drainer drainer;
    struct dotnet_target *targets[DOTNET_MAX_TARGETS]; /* the oldest first; a scan changes them */
    size_t count;
    bool is_full; /* a process was left out, since one last ended */

    /* Private. */
    struct dotnet_attacher_setup setup;
    struct dotnet_system *system;
    struct dotnet_finder finder;
    bool is_closing;
};

/* Does not block. */
struct dotnet_attacher *dotnet_attacher_open(const struct dotnet_attacher_setup *setup,
                                             struct error *err);
/* Stops every session, and cuts off those that take longer than SOURCE_CLOSE_MS allows. */
void dotnet_attacher_close(struct dotnet_attacher *attacher);

/* Without the lock. Measures the targets, finds new ones, and waits for a while for those to say
 * who they are. */
bool dotnet_attacher_scan(struct dotnet_attacher *attacher, bool with_memory, uint64_t wait_ms,
                          struct error *err);
/* With the lock. Has the thread bring the sessions in line with their wishes. */
bool dotnet_attacher_commit(struct dotnet_attacher *attacher, struct error *err);
