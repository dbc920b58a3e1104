#include "model/cook.h"

#include "base/compiler.h"

#include <math.h>

/* A 32-bit number that fell has either wrapped or been reset, and only the size of the step that
 * a wrap would imply can tell which. These are the largest steps that are believed. */
#define WRAP_FIRST_STEP (UINT32_C(1) << 30) /* with no earlier step to go by */
#define WRAP_SMALL_STEP (UINT32_C(1) << 24) /* always */
#define WRAP_GROWTH 16                      /* or this many times the step before, */
#define WRAP_MAX_STEP (UINT32_C(1) << 31)   /* up to half the range */

static bool has_wrapped(const struct odometer *odometer, uint64_t value)
{
    uint32_t step = (uint32_t)(value - odometer->value);

    if (odometer->value > UINT32_MAX)
        return false;
    if (!odometer->has_step)
        return step <= (value == 0 ? WRAP_SMALL_STEP : WRAP_FIRST_STEP);
    return step <= WRAP_SMALL_STEP ||
           (step <= WRAP_MAX_STEP && step <= (uint64_t)odometer->last_step * WRAP_GROWTH);
}

static void take_step(struct odometer *odometer, uint64_t value, uint64_t step)
{
    odometer->value = value;
    odometer->last_step = step < UINT32_MAX ? (uint32_t)step : UINT32_MAX;
    odometer->has_step = true;
}

/* Moves to the new value and gives the step. False if the step cannot be known. */
static bool advance(struct odometer *odometer, uint64_t value, bool is_narrow, uint64_t *step)
{
    uint64_t former = odometer->value;
    bool is_known = true;

    *step = value - former;
    if (value < former && is_narrow && has_wrapped(odometer, value)) {
        *step = (uint32_t)*step;
        odometer->wraps++;
    } else if (value < former) {
        if (odometer->fallen_from < former)
            odometer->fallen_from = former;
        odometer->wraps = 0;
        is_known = false;
    } else if (value > former) {
        /* In 1100, 0, 1150 the 0 was a bad read, and the step back up is no more real. */
        is_known = odometer->fallen_from == 0 || value < odometer->fallen_from;
        odometer->fallen_from = 0;
    }
    if (is_known)
        take_step(odometer, value, *step);
    else
        odometer->value = value;
    return is_known;
}

static double from_one(enum formula formula, double frequency, struct cell cell)
{
    switch (formula) {
    case FORMULA_REAL:
        return cook_real(cell.value);
    case FORMULA_FRACTION:
        return cell.second == 0 ? 0 : 100 * ((double)cell.value / (double)cell.second);
    case FORMULA_ELAPSED:
        return cell.second < cell.value ? NAN : (double)(cell.second - cell.value) / frequency;
    default:
        return cook_plain(cell.value);
    }
}

/* Idle time is counted in whole ticks, so it can come to a little more than the time that passed.
 */
static double not_negative(double value)
{
    return value < 0 ? 0 : value;
}

/* The order of operations is Windows' own, so that the last digit agrees too. */
static inline double from_two(enum formula formula, double frequency, double n, double d,
                              double items)
{
    switch (formula) {
    case FORMULA_RATE:
        return n / (d / frequency);
    case FORMULA_BUSY:
    case FORMULA_SAMPLE_FRACTION:
        return 100 * (n / d);
    case FORMULA_BUSY_INVERSE:
        return not_negative(100 * (1 - n / d));
    case FORMULA_MULTI_RATE:
        return items == 0 ? 0 : 100 * (n / (d / frequency)) / items;
    case FORMULA_MULTI_BUSY:
        return items == 0 ? 0 : 100 * (n / d) / items;
    case FORMULA_MULTI_INVERSE:
        return not_negative(100 * (items - n / d));
    case FORMULA_AVERAGE_TIME:
        return n / frequency / d;
    default:
        return n / d;
    }
}

/* It never takes a step, which keeps it off the quick path. A sum of negative numbers falls. */
static double from_tally(struct cook *cook, const struct counter_type *type, double frequency,
                         struct cell cell)
{
    double step = cell_real(cell) - cell_real((struct cell){cook->value.value});
    uint64_t former_clock = cook->second.value;

    *cook = (struct cook){{cell.value, .has_value = true}, {cell.second, .has_value = true}};
    if (type->second == SECOND_CLOCK)
        step = cell.second > former_clock
                   ? step / ((double)(cell.second - former_clock) / frequency)
                   : NAN;
    return isfinite(step) ? step : NAN;
}

NOT_INLINE static double cook_with_care(struct cook *cook, const struct counter_type *type,
                                        uint64_t frequency, struct cell cell)
{
    uint64_t step;
    uint64_t second_step;

    if (!cell.is_present) {
        *cook = (struct cook){0};
        return NAN;
    }
    if (!counter_type_is_cumulative(type))
        return from_one(type->formula, (double)frequency, cell);
    if (counter_type_is_real(type))
        return from_tally(cook, type, (double)frequency, cell);
    if (!cook->value.has_value) {
        *cook = (struct cook){{cell.value, .has_value = true}, {cell.second, .has_value = true}};
        return NAN;
    }

    bool has_step = advance(&cook->value, cell.value, counter_type_is_narrow(type), &step);
    if (type->second == SECOND_NONE)
        return has_step ? (double)step : NAN;
    if (!advance(&cook->second, cell.second, type->second == SECOND_BASE, &second_step) ||
        !has_step)
        return NAN;
    if (second_step == 0)
        return type->second == SECOND_BASE ? 0 : NAN;
    return from_two(type->formula, (double)frequency, (double)step, (double)second_step,
                    cell.items);
}

double cook_next(struct cook *cook, const struct counter_type *type, uint64_t frequency,
                 struct cell cell)
{
    /* Nearly always, nothing has fallen and time has passed. */
    if (!cell.is_present || !cook->second.has_step ||
        (cook->value.fallen_from | cook->second.fallen_from) != 0 ||
        cell.value < cook->value.value || cell.second <= cook->second.value)
        return cook_with_care(cook, type, frequency, cell);

    uint64_t step = cell.value - cook->value.value;
    uint64_t second_step = cell.second - cook->second.value;
    take_step(&cook->value, cell.value, step);
    take_step(&cook->second, cell.second, second_step);
    return from_two(type->formula, (double)frequency, (double)step, (double)second_step,
                    cell.items);
}

double cook_from_totals(const struct counter_type *type, uint64_t frequency, struct cell cell,
                        struct totals totals, const struct totals *before)
{
    if (!counter_type_is_cumulative(type))
        return from_one(type->formula, (double)frequency, cell);
    if (!before)
        return NAN;

    double step = counter_type_is_real(type)
                      ? cell_real(cell) - cell_real((struct cell){before->value})
                      : (double)(totals.value - before->value);
    if (type->second == SECOND_NONE)
        return step;
    if (totals.second == before->second)
        return type->second == SECOND_BASE ? 0 : NAN;
    return from_two(type->formula, (double)frequency, step,
                    (double)(totals.second - before->second), cell.items);
}
