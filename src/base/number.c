#include "base/number.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MIN_DECIMALS = 3, MAX_FAST_DECIMALS = 18 };
#define SIX_DIGITS 1e5   /* the smallest number that has them */
#define EXACT_LIMIT 1e15 /* below it, a double holds every whole number and a fraction too */

/* Adds digits / 10^decimals. */
static void add_scaled(struct buffer *buffer, bool is_negative, uint64_t digits, int decimals)
{
    char text[48];
    char *end = text + sizeof text;
    char *start = end;

    while (decimals > 0 && digits % 10 == 0) {
        digits /= 10;
        decimals--;
    }
    do {
        *--start = (char)('0' + digits % 10);
        digits /= 10;
        if (--decimals == 0)
            *--start = '.';
    } while (digits > 0 || decimals >= 0);
    if (is_negative)
        *--start = '-';
    buffer_add(buffer, (struct text){start, (size_t)(end - start)});
}

void number_add_u64(struct buffer *buffer, uint64_t value)
{
    add_scaled(buffer, false, value, 0);
}

void number_add_i64(struct buffer *buffer, int64_t value)
{
    add_scaled(buffer, value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0);
}

static bool is_small_integer(double value)
{
    return fabs(value) < EXACT_LIMIT && value == (double)(int64_t)value;
}

static void add_tiny(struct buffer *buffer, double value)
{
    int decimals = 0;

    /* Counted by hand, since one call of log10 would load the maths library into the agent. */
    for (double scaled = fabs(value); scaled < SIX_DIGITS; decimals++)
        scaled *= 10;
    buffer_add_format(buffer, "%.*f", decimals, value);
    while (!buffer->failed && buffer->data[buffer->size - 1] == '0')
        buffer->size--;
}

void number_add(struct buffer *buffer, double value)
{
    assert(isfinite(value));
    double magnitude = fabs(value);

    if (is_small_integer(value)) {
        number_add_i64(buffer, (int64_t)value);
        return;
    }
    if (magnitude >= EXACT_LIMIT) {
        buffer_add_format(buffer, "%.0f", value);
        return;
    }

    /* Scaling only the fraction keeps rounding errors out of the whole part. */
    uint64_t whole = (uint64_t)magnitude;
    uint64_t scale = 1000;
    int decimals = MIN_DECIMALS;
    while (magnitude * (double)scale < SIX_DIGITS) {
        if (++decimals > MAX_FAST_DECIMALS) {
            add_tiny(buffer, value);
            return;
        }
        scale *= 10;
    }
    uint64_t twice_fraction = (uint64_t)((magnitude - (double)whole) * (double)scale * 2);
    add_scaled(buffer, value < 0, whole * scale + (twice_fraction + 1) / 2, decimals);
}

/* Most fractions are seconds that were counted in ticks of 100 ns, and libc is slow to find that
 * out. Up to 15 digits, no other decimal reads back as the same value. */
static bool add_ticks(struct buffer *buffer, double value)
{
    enum { TICK_DECIMALS = 7 };
    const double ticks_per_unit = 1e7;
    const double least_without_exponent = 1e-4;
    double magnitude = fabs(value);

    if (magnitude < least_without_exponent || magnitude >= EXACT_LIMIT / ticks_per_unit)
        return false;

    uint64_t ticks = ((uint64_t)(magnitude * ticks_per_unit * 2) + 1) / 2;
    if ((double)ticks / ticks_per_unit != magnitude)
        return false;
    add_scaled(buffer, value < 0, ticks, TICK_DECIMALS);
    return true;
}

void number_add_exact(struct buffer *buffer, double value)
{
    assert(isfinite(value));
    char text[32];

    if (is_small_integer(value)) {
        number_add_i64(buffer, (int64_t)value);
        return;
    }
    if (add_ticks(buffer, value))
        return;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_add_string(buffer, text);
}

void number_add_in_full(struct buffer *buffer, double value)
{
    assert(isfinite(value));
    if (is_small_integer(value))
        number_add_i64(buffer, (int64_t)value);
    else
        buffer_add_format(buffer, "%.17g", value);
}
