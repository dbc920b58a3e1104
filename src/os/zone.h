/* Time zones, for files that hold the time on a wall clock. A local time is counted like a moment,
 * as if the clock showed UTC. */
#pragma once
#include "base/error.h"

#include <stdint.h>

/* `{0}` is UTC, for want of anything better. */
struct zone {
    const char *name; /* as it was given, or NULL */
    bool has_rules;   /* the system's, with daylight saving; else it has a fixed offset */
    int32_t offset_s; /* east of UTC */
};

/* Takes UTC, an offset (+02:00, -0800, UTC+2), `local`, or a name that the system knows: IANA's on
 * Linux, and Windows' own there. The name is borrowed. A process can use one zone by name, and
 * finds it before it has threads. */
bool zone_find(const char *name, struct zone *zone, struct error *err);

/* What to add to a moment to get the local time. */
int64_t zone_offset_ns(const struct zone *zone, int64_t time_ns);
/* The moment of a local time. Of the two in the hour that autumn repeats, it gives the first that
 * is not before after_ns. */
int64_t zone_moment(const struct zone *zone, int64_t local_ns, int64_t after_ns);

/* Each system's own. NULL names the machine's zone. */
bool zone_rules_load(const char *name, struct error *err);
int32_t zone_rules_offset_s(const char *name, int64_t time_ns);
