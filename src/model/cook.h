/* Turns one series' raw cells, as they come, into the values that PerfMon shows. */
#pragma once
#include "model/frame.h"

#include <math.h>
#include <string.h>

/* One number of a cell, followed through time. */
struct odometer {
    uint64_t value;
    uint64_t fallen_from; /* what it read before a fall, until it moves again; else 0 */
    uint32_t last_step;   /* at most UINT32_MAX */
    uint32_t wraps : 30;  /* since it began or last fell */
    uint32_t has_step : 1;
    uint32_t has_value : 1;
};

/* What is remembered of a series. Start as `{0}`. */
struct cook {
    struct odometer value;
    struct odometer second;
};

/* The value for this cell, or NAN for a gap: when the cell is absent, and for a type that takes
 * two samples also on the first, after an absent one, on a reset, and when no time has passed.
 * A 32-bit wrap is carried over. An average of no operations is 0. Nothing is capped at 100. */
double cook_next(struct cook *cook, const struct counter_type *type, uint64_t frequency,
                 struct cell cell);

/* After cook_next, for a sum of instances. Windows' sums fall when an instance leaves, so a fall
 * by less than half was no bad read, and the step after it is real. */
static inline void cook_allow_dip(struct cook *cook)
{
    if (cook->value.value > cook->value.fallen_from / 2)
        cook->value.fallen_from = 0;
}

/* What cook_next gives for a present cell of FORMULA_VALUE, which needs no memory. */
static inline double cook_plain(uint64_t value)
{
    return (double)(int64_t)value;
}

/* Likewise for FORMULA_REAL, from the bits of its double. */
static inline double cook_real(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : NAN;
}

/* A cell's numbers for those who want running totals, not values. */
struct totals {
    uint64_t value; /* with 32-bit wraps carried over, so it falls only on a reset */
    uint64_t second;
};

/* For the cell that cook_next was just given. */
static inline struct totals cook_totals(const struct cook *cook, struct cell cell)
{
    return (struct totals){cell.value + ((uint64_t)cook->value.wraps << 32),
                           cell.second + ((uint64_t)cook->second.wraps << 32)};
}

/* What cook_next gives when nothing is amiss, from the totals alone. `before` is those of the
 * sample before, or NULL. Recordings hold only the values that differ from this, so its results
 * are part of their format and must never change. */
double cook_from_totals(const struct counter_type *type, uint64_t frequency, struct cell cell,
                        struct totals totals, const struct totals *before);
