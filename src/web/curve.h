/* One series' values as the points of a chart: buckets of time, each with its average and its
 * extremes, and the gaps between them. Start one with its width. */
#pragma once
#include "base/buffer.h"

/* Some values of a series. */
struct bucket {
    int64_t first_ms; /* they lie within, ends included */
    int64_t last_ms;
    uint64_t count;
    double sum;
    double minimum;
    double maximum;
};

struct curve {
    /* Buckets start at its multiples. With 1, a bucket is a value, unless two share a moment. */
    int64_t width_ms;

    /* Private. */
    struct curve_point *points;
    size_t count;
    size_t capacity;
    bool is_unordered;
};

/* The first may be `{0}`. */
void bucket_merge(struct bucket *into, const struct bucket *other);
/* Adds it as JSON: null if the sum has overflowed. */
void bucket_add_average(struct buffer *json, const struct bucket *bucket);

void curve_release(struct curve *curve);
size_t curve_bytes(const struct curve *curve);

/* Merges the values into the bucket in which their middle lies. They may come in any order. False
 * when out of memory. */
bool curve_add(struct curve *curve, const struct bucket *values);
/* Adds the JSON members "t" and "avg", and "min" and "max" unless each point is one value. No time
 * is before from_ms. Only curve_release may follow. */
void curve_write(struct curve *curve, int64_t from_ms, struct buffer *json);
