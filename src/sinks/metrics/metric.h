/* Series as Prometheus and OpenTelemetry want them: named, labelled, typed, and raw. */
#pragma once
#include "base/text.h"

enum metric_names { METRIC_NAMES_DEFAULT, METRIC_NAMES_WINDOWS_EXPORTER };

/* By enum metric_names, ended by NULL: the choices of the option `names`. */
extern const char *const metric_names_choices[];

enum metric_kind {
    METRIC_GAUGE,
    METRIC_COUNTER, /* it falls only on a reset, and its name ends in _total */
};

enum metric_unit {
    METRIC_UNIT_NONE,
    METRIC_UNIT_SECONDS,
    METRIC_UNIT_BYTES,
    METRIC_UNIT_RATIO,
    METRIC_UNIT_HERTZ,
    METRIC_UNIT_BYTES_PER_SECOND,
};

/* What the latest round did to a metric. */
enum metric_state {
    METRIC_FRESH, /* gave it its value */
    METRIC_KEPT,  /* nothing: its interval was not due, or its source is slow */
    METRIC_ENDED, /* it is gone, and the next round forgets it */
};

struct metric {
    struct metric *next; /* in its family */
    const struct metric_family *family;
    const char *host;    /* the same pointer for the same host */
    struct text encoded; /* its name and labels, as the table's owner wrote them */
    double value;        /* finite */
    int64_t start_ns;    /* of a counter: when it was first seen, or last seen before a reset */
    enum metric_state state;
};

/* The metrics that share a name. No other family has that name, with or without a suffix that
 * OpenMetrics gives a meaning. */
struct metric_family {
    struct metric_family *next;
    struct metric *first; /* may be NULL */
    const char *name;     /* [a-z][a-z0-9_]* */
    const char *help;     /* one line of valid UTF-8, never empty */
    enum metric_kind kind;
    enum metric_unit unit;
    uint32_t answered; /* private: the intervals of which the latest round gave it a value */
};

struct metric_label {
    struct text name;  /* [a-z][a-z0-9_]*, so it sorts after __name__ */
    struct text value; /* valid UTF-8, never empty */
};

/* Sorted by name, and no name twice. */
struct metric_labels {
    const struct metric_label *items;
    size_t count;
};
