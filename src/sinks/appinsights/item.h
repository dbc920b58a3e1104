/* One series over one window, as a line of JSON: an envelope with a single MetricData point. */
#pragma once
#include "model/round.h"

enum { ITEM_MAX_SIZE = 64000 };

/* Start one as `{0}`. */
struct aggregate {
    uint32_t count;
    double sum, min, max;
    double squares; /* of the distances from the mean, summed */
};

/* False, with nothing changed, if a figure would be too large to write. */
bool aggregate_add(struct aggregate *aggregate, double value);

/* An item is its start, the key as a string, a series' names and the aggregate, in this order. */
void item_add_start(struct buffer *out, int64_t window_start_ns);
void item_add_names(struct buffer *out, const struct series *series, const char *role,
                    uint64_t window_ms);
void item_add_aggregate(struct buffer *out, const struct aggregate *aggregate);
