/* What an object's counters are. A schema never changes, and lives until its source is closed: an
 * object that gains a counter gets a new schema. */
#pragma once
#include "model/counter_type.h"

#include <stddef.h>

/* Ticks a second, where a counter gives no frequency: PerfMon's unit of 100 ns. */
#define SCHEMA_TICKS_PER_SECOND UINT64_C(10000000)

/* What a counter counts, where its type does not say. `Bytes Total/sec` counts bytes. */
enum unit {
    UNIT_NONE,
    UNIT_BYTES,
    UNIT_KILOBYTES, /* of 1024 */
    UNIT_MEGABYTES,
    UNIT_SECONDS,
    UNIT_MILLISECONDS,
    UNIT_PERCENT,
    UNIT_BITS_PER_SECOND,
    UNIT_MEGAHERTZ,
};

/* How the instances make up `_Total`; see model/total.h. */
enum total_rule { TOTAL_SUM, TOTAL_MEAN, TOTAL_NONE };

/* What else a path may call one of Windows' objects or counters. Output never does. */
struct alias {
    const char *local_name; /* in the machine's language, or NULL */
    uint32_t index;         /* in the name table, or 0 */
};

/* Recordings keep all of this; see history/object.c. */
struct counter_def {
    const char *name;
    uint32_t type; /* one that counter_type_find knows */
    const char *help;
    enum unit unit;
    enum total_rule total;
    uint64_t frequency; /* ticks a second; 0 means SCHEMA_TICKS_PER_SECOND */
    struct alias alias;
    /* A plain value X that is the total behind a rate X/sec. Its cell's second number is the rate's
     * first, which differs only in a `_Total`: there it does not fall when an instance leaves. */
    bool is_running_total;
};

struct schema {
    const char *name;
    const char *help;
    bool has_instances;
    const struct counter_def *counters;
    size_t counter_count;
    struct alias alias;
    bool awaits_events; /* they bring its values, so a path that finds none yet is no mistake */
    bool is_guest;      /* anyone may have named it, so it gives way to another source's namesake */
    bool is_health;     /* it tells of the limit on series, so it is followed past that limit too */
};

uint64_t schema_frequency(const struct counter_def *counter);
/* The unit of the cooked value, for people: "bytes/s", "%", or "" for a plain number. */
const char *schema_unit_name(const struct counter_def *counter);
