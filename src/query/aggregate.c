#include "query/aggregate.h"

#include "query/scalar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each aggregate uses one of the three. */
struct hoard {
    struct map seen;
    char *text;
    struct value *values;
    size_t capacity; /* of the text or the values */
};

void tally_reset(struct tally *tally, struct budget *budget)
{
    if (tally->hoard)
        budget_clear(budget, &tally->hoard->seen);
    *tally = (struct tally){.hoard = tally->hoard};
}

void tally_release(struct tally *tally)
{
    if (!tally->hoard)
        return;
    map_release(&tally->hoard->seen);
    free(tally->hoard->text);
    free(tally->hoard->values);
    free(tally->hoard);
}

static struct hoard *hoard_of(struct tally *tally, struct budget *budget)
{
    size_t none = 0;

    if (!tally->hoard)
        budget_reserve(budget, &tally->hoard, &none, 1, sizeof *tally->hoard);
    return tally->hoard;
}

static inline void add_to_sum(struct tally *tally, struct value value, struct budget *budget)
{
    (void)budget;
    if (value.type == VALUE_LONG && tally->value.type == VALUE_LONG) {
        tally->value.integer = (int64_t)((uint64_t)tally->value.integer + (uint64_t)value.integer);
    } else if (value.type == VALUE_REAL && tally->value.type == VALUE_REAL) {
        tally->value.real += value.real;
    } else if (value.type != VALUE_DATETIME) {
        struct value sum =
            tally->value.type == VALUE_NULL ? value : arithmetic_add(tally->value, value);

        if (sum.type != VALUE_NULL)
            tally->value = sum;
    }
}

static struct value sum(struct tally *tally, enum value_type type, double percent)
{
    (void)percent;
    if (tally->value.type != VALUE_NULL)
        return tally->value;
    return type == TYPE_DYNAMIC ? value_long(0) : scalar_convert(value_long(0), type);
}

/* Times are summed as distances from the first, for which a double is fine enough. */
static inline void add_to_average(struct tally *tally, struct value value, struct budget *budget)
{
    (void)budget;
    if (tally->count == 0)
        tally->value = scalar_is_number(value.type) ? value_real(0) : value;
    if (!scalar_are_comparable(value.type, tally->value.type))
        return;
    tally->mean += scalar_real(value) - scalar_real(tally->value);
    tally->count++;
}

static struct value average(struct tally *tally, enum value_type type, double percent)
{
    (void)percent;
    if (tally->count == 0)
        return type == VALUE_REAL || type == TYPE_DYNAMIC ? value_real(NAN) : SCALAR_NULL;

    double mean = tally->mean / (double)tally->count;
    if (tally->value.type == VALUE_REAL)
        return value_real(mean);
    return arithmetic_add(tally->value, scalar_truncate(VALUE_TIMESPAN, round(mean)));
}

/* Welford's method, which large values do not upset. */
static inline void add_to_spread(struct tally *tally, struct value value, struct budget *budget)
{
    double distance = scalar_real(value) - tally->mean;

    (void)budget;
    tally->mean += distance / (double)++tally->count;
    tally->squares += distance * (scalar_real(value) - tally->mean);
}

static struct value variance(struct tally *tally, enum value_type type, double percent)
{
    (void)type, (void)percent;
    return value_real(tally->count > 1 ? tally->squares / (double)(tally->count - 1) : 0);
}

static struct value deviation(struct tally *tally, enum value_type type, double percent)
{
    return value_real(sqrt(variance(tally, type, percent).real));
}

static void keep(struct tally *tally, struct value value, struct budget *budget)
{
    if (scalar_has_text(value) && value.text.size > 0) {
        struct hoard *hoard = hoard_of(tally, budget);

        tally->value = SCALAR_NULL;
        if (!hoard || !BUDGET_RESERVE(budget, hoard->text, hoard->capacity, value.text.size))
            return;
        value.text.data = memcpy(hoard->text, value.text.data, value.text.size);
    }
    tally->value = value;
}

static inline void add_to_min(struct tally *tally, struct value value, struct budget *budget)
{
    if (tally->value.type == VALUE_NULL || scalar_compare(value, tally->value) < 0)
        keep(tally, value, budget);
}

static inline void add_to_max(struct tally *tally, struct value value, struct budget *budget)
{
    if (scalar_compare(value, tally->value) > 0)
        keep(tally, value, budget);
}

static struct value kept(struct tally *tally, enum value_type type, double percent)
{
    (void)percent;
    if (tally->value.type == VALUE_NULL && type == VALUE_STRING)
        return value_string(TEXT_OF(""));
    return tally->value;
}

static inline void add_to_set(struct tally *tally, struct value value, struct budget *budget)
{
    struct hoard *hoard = hoard_of(tally, budget);

    if (hoard && !budget->has_failed)
        budget_put(budget, &hoard->seen, scalar_hash(value), 0);
}

static struct value set_size(struct tally *tally, enum value_type type, double percent)
{
    (void)type, (void)percent;
    return value_long(tally->hoard ? (int64_t)tally->hoard->seen.count : 0);
}

static inline void add_to_list(struct tally *tally, struct value value, struct budget *budget)
{
    struct hoard *hoard = hoard_of(tally, budget);

    if (hoard && BUDGET_RESERVE(budget, hoard->values, hoard->capacity, (size_t)tally->count + 1))
        hoard->values[tally->count++] = value;
}

/* Moves values[at] down a heap that has its largest on top. */
static void sift(struct value *values, size_t count, size_t at)
{
    struct value moved = values[at];

    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && scalar_compare(values[child + 1], values[child]) > 0;
        if (scalar_compare(values[child], moved) <= 0)
            break;
        values[at] = values[child];
    }
    values[at] = moved;
}

/* By nearest rank: the smallest value that so many percent of all do not exceed. A heap finds it
 * in place, and has no bad case. */
static struct value percentile(struct tally *tally, enum value_type type, double percent)
{
    size_t count = (size_t)tally->count;

    (void)type;
    if (count == 0)
        return SCALAR_NULL;

    /* The margin is for a percentage such as 99.9, which a double holds a little too large. */
    size_t rank = (size_t)ceil(percent * (double)count / 100 * (1 - 1e-14));
    struct value *values = tally->hoard->values;

    for (size_t at = count / 2; at-- > 0;)
        sift(values, count, at);
    while (count > rank && count > 1) {
        values[0] = values[--count];
        sift(values, count, 0);
    }
    return values[0];
}

/* Defines the `add` of a row. It is a macro so that the step is compiled into the loop. */
#define FOR_EACH_ROW(name, step)                                                                 \
    static void name(struct tally *tallies, const uint32_t *groups, const struct column *values, \
                     size_t rows, struct budget *budget)                                         \
    {                                                                                            \
        const struct column column = *values;                                                    \
        for (size_t row = 0; row < rows; row++) {                                                \
            struct value value = column_get(&column, row);                                       \
            if (groups[row] != NO_GROUP && value.type != VALUE_NULL)                             \
                step(&tallies[groups[row]], value, budget);                                      \
        }                                                                                        \
    }

FOR_EACH_ROW(add_any_to_sums, add_to_sum)
FOR_EACH_ROW(add_to_averages, add_to_average)
FOR_EACH_ROW(add_to_spreads, add_to_spread)
FOR_EACH_ROW(add_to_mins, add_to_min)
FOR_EACH_ROW(add_to_maxes, add_to_max)
FOR_EACH_ROW(add_to_sets, add_to_set)
FOR_EACH_ROW(add_to_lists, add_to_list)

/* Sizes and counts, which most queries on events sum, get a loop of their own. A column of plain
 * longs has that type in every batch, so its sums are longs, or null with the integer 0. */
static void add_to_sums(struct tally *tallies, const uint32_t *groups, const struct column *values,
                        size_t rows, struct budget *budget)
{
    const int64_t *longs = values->integers;

    if (values->form != COLUMN_INTEGERS || values->constant.type != VALUE_LONG) {
        add_any_to_sums(tallies, groups, values, rows, budget);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        if (groups[row] == NO_GROUP)
            continue;

        struct value *total = &tallies[groups[row]].value;
        total->type = VALUE_LONG;
        total->integer = (int64_t)((uint64_t)total->integer + (uint64_t)longs[row]);
    }
}

static enum value_type same(enum value_type type)
{
    return type;
}

static enum value_type a_long(enum value_type type)
{
    (void)type;
    return VALUE_LONG;
}

static enum value_type a_real(enum value_type type)
{
    (void)type;
    return VALUE_REAL;
}

static enum value_type of_sum(enum value_type type)
{
    return type == VALUE_DATETIME ? VALUE_LABELS : type;
}

static enum value_type of_average(enum value_type type)
{
    return type == VALUE_LONG ? VALUE_REAL : type;
}

const struct aggregate aggregates[] = {
    {"count", 'l', COUNTS_ROWS | IS_ADDITIVE, a_long, add_to_sums, sum},
    {"countif", 'l', COUNTS_ROWS | HAS_CONDITION | IS_ADDITIVE, a_long, add_to_sums, sum},
    {"sum", 'q', IS_ADDITIVE, of_sum, add_to_sums, sum},
    {"sumif", 'q', HAS_CONDITION | IS_ADDITIVE, of_sum, add_to_sums, sum},
    {"avg", 'q', 0, of_average, add_to_averages, average},
    {"avgif", 'q', HAS_CONDITION, of_average, add_to_averages, average},
    {"min", 'o', IGNORES_REPEATS, same, add_to_mins, kept},
    {"minif", 'o', HAS_CONDITION | IGNORES_REPEATS, same, add_to_mins, kept},
    {"max", 'o', IGNORES_REPEATS, same, add_to_maxes, kept},
    {"maxif", 'o', HAS_CONDITION | IGNORES_REPEATS, same, add_to_maxes, kept},
    {"dcount", 'a', IGNORES_REPEATS, a_long, add_to_sets, set_size},
    {"dcountif", 'a', HAS_CONDITION | IGNORES_REPEATS, a_long, add_to_sets, set_size},
    {"stdev", 'n', 0, a_real, add_to_spreads, deviation},
    {"variance", 'n', 0, a_real, add_to_spreads, variance},
    {"percentile", 'q', HAS_PERCENT, same, add_to_lists, percentile},
    {0},
};

const struct aggregate *aggregate_find(struct text name)
{
    for (const struct aggregate *aggregate = aggregates; aggregate->name; aggregate++) {
        if (text_is(name, aggregate->name))
            return aggregate;
    }
    return NULL;
}
