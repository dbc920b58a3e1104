#include "base/quantity.h"

#include <inttypes.h>
#include <stdio.h>

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { KB = 1 << 10, MB = 1 << 20, GB = 1 << 30 };
enum { MAX_FRACTION_DIGITS = 9 };

struct unit {
    const char *name;
    uint64_t factor;
};

/* Largest first down to 1, which is the order of printing; then spellings that are only read. */
static const struct unit durations[] = {
    {"d", DAY},   {"h", HOUR},     {"m", MINUTE},   {"s", SECOND}, {"ms", 1},
    {"", SECOND}, {"sec", SECOND}, {"min", MINUTE}, {NULL},
};
static const struct unit sizes[] = {
    {"GB", GB},  {"MB", MB},  {"KB", KB}, {"", 1},   {"B", 1},  {"GiB", GB},
    {"MiB", MB}, {"KiB", KB}, {"G", GB},  {"M", MB}, {"K", KB}, {NULL},
};

/* A decimal number times factor, which must come out whole. */
static bool parse_scaled(struct text text, uint64_t factor, uint64_t *value)
{
    size_t dot = text_find(text, '.');
    struct text decimals = text_skip(text, dot + 1);
    uint64_t whole;
    uint64_t fraction = 0;
    uint64_t divisor = 1;

    if (!text_to_u64(text_head(text, dot), &whole) || whole >= (uint64_t)INT64_MAX / factor)
        return false;
    if (dot < text.size &&
        (decimals.size > MAX_FRACTION_DIGITS || !text_to_u64(decimals, &fraction)))
        return false;
    for (size_t i = 0; i < decimals.size; i++)
        divisor *= 10;
    *value = whole * factor + fraction * factor / divisor;
    return fraction * factor % divisor == 0;
}

static bool parse_with_unit(struct text text, const struct unit *units, uint64_t *value)
{
    size_t end = 0;

    while (end < text.size &&
           (text.data[end] == '.' || (text.data[end] >= '0' && text.data[end] <= '9')))
        end++;
    for (const struct unit *unit = units; unit->name; unit++) {
        if (text_alike(text_trim(text_skip(text, end)), text_from(unit->name)))
            return parse_scaled(text_head(text, end), unit->factor, value);
    }
    return false;
}

/* [days.]hours:minutes:seconds[.fraction], which is how .NET writes a TimeSpan. */
static bool parse_clock(struct text text, uint64_t *ms)
{
    enum { MAX_COUNT = 1000000 };
    struct text hours_text;
    struct text minutes_text;
    uint64_t days = 0;
    uint64_t hours;
    uint64_t minutes;
    uint64_t rest_ms;

    if (!text_next_part(&text, ':', &hours_text) || !text_next_part(&text, ':', &minutes_text))
        return false;
    size_t dot = text_find(hours_text, '.');
    if (dot < hours_text.size) {
        if (!text_to_u64(text_head(hours_text, dot), &days))
            return false;
        hours_text = text_skip(hours_text, dot + 1);
    }
    if (!text_to_u64(hours_text, &hours) || !text_to_u64(minutes_text, &minutes) ||
        !parse_scaled(text, SECOND, &rest_ms))
        return false;
    *ms = days * DAY + hours * HOUR + minutes * MINUTE + rest_ms;
    return days < MAX_COUNT && hours < MAX_COUNT && minutes < 60 && rest_ms < MINUTE;
}

bool quantity_parse_duration(struct text text, uint64_t *ms)
{
    text = text_trim(text);
    if (text_find(text, ':') < text.size)
        return parse_clock(text, ms);
    return parse_with_unit(text, durations, ms);
}

bool quantity_parse_size(struct text text, uint64_t *bytes)
{
    return parse_with_unit(text_trim(text), sizes, bytes);
}

static struct quantity_text print(uint64_t value, const struct unit *unit)
{
    struct quantity_text text;

    while (unit->factor > 1 && (value == 0 || value % unit->factor != 0))
        unit++;
    snprintf(text.string, sizeof text.string, "%" PRIu64 "%s", value / unit->factor, unit->name);
    return text;
}

struct quantity_text quantity_duration(uint64_t ms)
{
    return print(ms, durations);
}

struct quantity_text quantity_size(uint64_t bytes)
{
    return print(bytes, sizes);
}
