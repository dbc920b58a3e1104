/* What sinks are given: the selected series of one moment, raw and cooked. */
#pragma once
#include "model/cook.h"
#include "model/path.h"

#include <math.h>

/* One counter of one instance, under one name. */
struct series {
    const char *host;
    const struct schema *schema;
    const struct instance *instance; /* NULL for an object without instances */
    const struct counter_def *counter;

    /* So that a sink can encode a name once. Slots are small numbers, to index an array with, and
     * are used again after a series ends. A serial is never used again nor 0, and a series gets a
     * new one whenever its name or its labels change. */
    uint32_t slot;
    uint64_t serial;
    uint32_t interval; /* a set of one; see model/selection.h */
    bool is_named;     /* a path selects its instance by name, and not only by a wildcard */
};

struct sample {
    const struct series *series;
    struct cell raw; /* always present */
    double value;    /* finite, or NAN for a gap */
    struct totals totals;
};

/* It and all that it points to are valid only during the call that is given it. A series occurs
 * at most once. */
struct round {
    int64_t time_ns;
    const struct sample *samples;
    size_t sample_count;
    /* The intervals that were due. A series of one of them that has no sample here is gone, for
     * now or for good; a series of another is as it was. After a reload all are due. */
    uint32_t due;
};

static inline bool sample_has_value(const struct sample *sample)
{
    return !isnan(sample->value);
}

static inline bool series_is_total(const struct series *series)
{
    return series->instance && series->instance->is_total;
}

static inline struct path series_path(const struct series *series)
{
    return (struct path){
        .host = text_from(series->host),
        .object = text_from(series->schema->name),
        .instance = series->instance ? series->instance->name : (struct text){0},
        .counter = text_from(series->counter->name),
    };
}
