/* The tables that a query can read, and what one query needs of its table. Whoever provides the
 * rows uses this to skip work. It may ignore any of it: the query filters for itself. */
#pragma once
#include "base/text.h"

enum table_kind { TABLE_COUNTERS, TABLE_CUSTOM_METRICS, TABLE_TCP, TABLE_EVENTS };

/* The columns of each table, as positions in a batch and in scan.columns. */
enum {
    COUNTERS_TIMESTAMP,
    COUNTERS_HOST,
    COUNTERS_OBJECT,
    COUNTERS_INSTANCE,
    COUNTERS_COUNTER,
    COUNTERS_VALUE,  /* real */
    COUNTERS_LABELS, /* VALUE_LABELS */
    COUNTERS_COLUMNS,
};

enum {
    METRICS_TIMESTAMP,
    METRICS_NAME,
    METRICS_VALUE, /* real, as are all of these but the count */
    METRICS_VALUE_SUM,
    METRICS_VALUE_COUNT, /* long */
    METRICS_VALUE_MIN,
    METRICS_VALUE_MAX,
    METRICS_VALUE_STD_DEV,
    METRICS_ROLE_NAME,
    METRICS_ROLE_INSTANCE,
    METRICS_DIMENSIONS, /* VALUE_LABELS */
    METRICS_COLUMNS,
};

enum {
    TCP_TIME,
    TCP_DIRECTION,
    TCP_SIZE,
    TCP_REMOTE_ADDR,
    TCP_REMOTE_PORT,
    TCP_LOCAL_PORT,
    TCP_PID,
    TCP_PROCESS,
    TCP_COLUMNS,
};

enum { EVENTS_TIMESTAMP, EVENTS_PROVIDER, EVENTS_ID, EVENTS_NAME, EVENTS_PID, EVENTS_COLUMNS };

struct scan {
    enum table_kind table;
    uint32_t columns;  /* a bit for each of the table's columns that is read */
    bool reads_fields; /* of `events`: whether any field of a payload is read */
    int64_t since_ns;  /* no row before this one matters, */
    int64_t until_ns;  /* nor any from this one on */
    int64_t window_ns; /* of its bin(timestamp, …), or 0 */
    /* Of `tcp`: the query only sums sizes and counts rows. So transfers may be merged if they lie
     * in one window, and agree in every column that is read but for the time and the size. */
    bool may_merge;
};

static inline bool scan_reads(const struct scan *scan, unsigned column)
{
    return scan->columns >> column & 1;
}
