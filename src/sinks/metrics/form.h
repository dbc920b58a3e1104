/* How a counter becomes metrics: what the two sets of names say about one. */
#pragma once
#include "base/buffer.h"
#include "model/schema.h"
#include "sinks/metrics/metric.h"

enum { FORM_MAX_PARTS = 2, FORM_MAX_NAME = 400 };

/* Which number of a sample a metric holds. */
enum part {
    PART_TOTAL,      /* the running total, widened */
    PART_BASE,       /* its second number, likewise */
    PART_VALUE,      /* the cooked value, of a type that needs only one sample */
    PART_ITEMS,      /* how many things a multi-timer times */
    PART_START_TIME, /* the moment from which an elapsed time counts */
    PART_INSTANCES,  /* none: it counts the object's instances, and has no labels */
};

/* Which labels tell a metric's instance. */
enum labelling {
    LABELS_NAME, /* `name`, and the instance's own labels */
    LABELS_NONE,
    LABELS_CORE,
    LABELS_VOLUME,
    LABELS_DISK,
    LABELS_NIC,
    LABELS_PROCESS,
};

/* A metric's value is its part, multiplied and then divided: that way 3 ticks are exactly 0.3. */
struct scale {
    double multiplier;
    double divisor;
};

/* How a series gives one metric its value and its labels. */
struct recipe {
    enum part part;
    struct scale scale;
    bool is_real; /* the running total is a double */
    enum labelling labelling;
    /* A label that tells it from the other counters that make the same family, or NULL. */
    const char *label_name;
    const char *label_value;
};

struct form {
    struct recipe recipe;
    enum metric_unit unit;
    char name[FORM_MAX_NAME];
    const char *note; /* for HELP: what the metric holds, where the counter's help would mislead */
    bool is_fixed;    /* other counters may make the same family, and its name is never changed */
    bool is_gauge;    /* even if its name ends in _total */
};

/* Both fill the forms of a counter's metrics, and return how many there are. */

/* tacho_OBJECT_COUNTER and suffixes. At least 1, or 0 when out of memory. */
size_t form_default(const struct schema *schema, const struct counter_def *counter,
                    struct form forms[FORM_MAX_PARTS]);
/* 0 for a counter that windows_exporter does not have. */
size_t form_windows_exporter(const struct schema *schema, const struct counter_def *counter,
                             struct form forms[FORM_MAX_PARTS]);

/* A form without a name, for the part of the counter in its base unit. */
struct form form_of_part(const struct counter_def *counter, enum part part);
