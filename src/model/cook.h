/* Turns one series' raw cells, as they come, into the values that PerfMon shows. */
#pragma once
#include "model/frame.h"

/* One number of a cell, followed through time. */
struct odometer {
    uint64_t value;
    uint64_t fallen_from; /* what it read before a fall, until it moves again; else 0 */
    uint32_t last_step;   /* at most UINT32_MAX */
    bool has_step;
};

/* What is remembered of a series. Start as `{0}`. */
struct cook {
    struct odometer value;
    struct odometer second;
    bool is_primed;
};

/* The value for this cell, or NAN for a gap: when the cell is absent, and for a type that takes
 * two samples also on the first, after an absent one, on a reset, and when no time has passed.
 * A 32-bit wrap is carried over. An average of no operations is 0. Nothing is capped at 100. */
double cook_next(struct cook *cook, const struct counter_type *type, uint64_t frequency,
                 struct cell cell);
