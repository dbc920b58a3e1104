#include "sinks/screen/amount.h"

#include "base/compiler.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

#define KIB 1024.0
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

/* A ladder of these ends with one that has no name. */
struct step {
    const char *name;
    double size;
    double from; /* where it takes over from the one before; 0 for where that would show 1000 */
};

/* A count may be an identifier, such as a process's, so it keeps up to seven digits. */
static const struct step counts[] = {{"", 1}, {"M", 1e6, 9999999.5}, {"G", 1e9}, {"T", 1e12}, {0}};
static const struct step bytes[] = {
    {"B", 1}, {"KiB", KIB}, {"MiB", MIB}, {"GiB", GIB}, {"TiB", KIB *GIB}, {"PiB", MIB *GIB}, {0}};
static const struct step seconds[] = {
    {"ns", 1e-9},     {"us", 1e-6},      {"ms", 1e-3},         {"s", 1},
    {"min", 60, 120}, {"h", 3600, 7200}, {"d", 86400, 172800}, {0}};
static const struct step bits[] = {{"bit", 1}, {"kbit", 1e3}, {"Mbit", 1e6}, {"Gbit", 1e9}, {0}};
static const struct step hertz[] = {{"MHz", 1}, {"GHz", 1e3}, {0}};
static const struct step percent[] = {{"%", 1}, {0}};

static const struct scale {
    const char *unit;
    const struct step *ladder;
    size_t own_step;
} scales[] = {
    {"", counts},       {"bytes", bytes}, {"KiB", bytes, 1}, {"MiB", bytes, 2}, {"s", seconds, 3},
    {"ms", seconds, 2}, {"bits", bits},   {"MHz", hertz},    {"%", percent},
};

static const struct scale *find_scale(struct text unit)
{
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        if (text_equal(text_head(unit, text_find(unit, '/')), text_from(scales[i].unit)))
            return &scales[i];
    }
    return &scales[0];
}

static const struct step *find_step(const struct step *step, double size)
{
    while (step[1].name && size >= (step[1].from > 0 ? step[1].from : 999.5 * step->size))
        step++;
    return step;
}

struct amount_text amount_format(double value, const char *unit, bool shows_rate)
{
    const struct scale *scale = find_scale(text_from(unit));
    const struct step *own = &scale->ladder[scale->own_step];
    const struct step *step = value == 0 ? own : find_step(scale->ladder, fabs(value) * own->size);
    const char *rate = shows_rate && text_matches(text_from(unit), TEXT_OF("*/s")) ? "/s" : "";
    double number = value == 0 ? 0 : value * (own->size / step->size);
    double size = fabs(number);
    struct amount_text text = {"-"};

    if (size >= 999.5 && size < 1e7)
        snprintf(text.string, sizeof text.string, "%.0f%s%s", number, step->name, rate);
    else if (!isnan(value))
        snprintf(text.string, sizeof text.string, "%.*g%s%s",
                 size < 0.01  ? 1
                 : size < 0.1 ? 2
                              : 3,
                 number, step->name, rate);
    return text;
}
