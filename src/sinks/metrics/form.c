#include "sinks/metrics/form.h"

#include "sinks/metrics/words.h"

#include <stdio.h>

#define NOT_NOTE "This is the time that it leaves out, so it is 1 less this metric's rate."
#define MULTI_NOT_NOTE "This is the time that it leaves out, so it is the items less this rate."
#define QUEUE_NOTE "This is the time spent waiting, whose rate is the mean length."
#define ITEMS_NOTE "This is how many things it times."
#define PART_NOTE "This is the part; divide it by the whole."
#define WHOLE_NOTE "This is the whole."
#define SUM_NOTE "This is the sum; divide its rate by that of the count."
#define COUNT_NOTE "This is the count of operations."

const char *const metric_names_choices[] = {"tacho", "windows_exporter", NULL};

struct shape {
    const char *suffix; /* NULL: there is no such metric */
    enum part part;
    const char *note;
    bool is_inverse;
};

static const struct shape shapes[][FORM_MAX_PARTS] = {
    [FORMULA_VALUE] = {{"", PART_VALUE}},
    [FORMULA_REAL] = {{"", PART_VALUE}},
    [FORMULA_FRACTION] = {{"_part", PART_TOTAL, PART_NOTE}, {"_whole", PART_BASE, WHOLE_NOTE}},
    [FORMULA_ELAPSED] = {{"_start_timestamp_seconds", PART_START_TIME,
                          "This is the Unix time from which it counts."}},
    [FORMULA_DELTA] = {{"_total", PART_TOTAL}},
    [FORMULA_RATE] = {{"_total", PART_TOTAL}},
    [FORMULA_QUEUE] = {{"_total", PART_TOTAL, QUEUE_NOTE}},
    [FORMULA_BUSY] = {{"_total", PART_TOTAL}},
    [FORMULA_BUSY_INVERSE] = {{"_total", PART_TOTAL, NOT_NOTE, true}},
    [FORMULA_MULTI_RATE] = {{"_total", PART_TOTAL}, {"_items", PART_ITEMS, ITEMS_NOTE}},
    [FORMULA_MULTI_BUSY] = {{"_total", PART_TOTAL}, {"_items", PART_ITEMS, ITEMS_NOTE}},
    [FORMULA_MULTI_INVERSE] = {{"_total", PART_TOTAL, MULTI_NOT_NOTE, true},
                               {"_items", PART_ITEMS, ITEMS_NOTE}},
    [FORMULA_SAMPLE_FRACTION] = {{"_part_total", PART_TOTAL, PART_NOTE},
                                 {"_whole_total", PART_BASE, WHOLE_NOTE}},
    [FORMULA_AVERAGE] = {{"_sum_total", PART_TOTAL, SUM_NOTE},
                         {"_count_total", PART_BASE, COUNT_NOTE}},
    [FORMULA_AVERAGE_TIME] = {{"_sum_total", PART_TOTAL, SUM_NOTE},
                              {"_count_total", PART_BASE, COUNT_NOTE}},
};

static const struct {
    const char *word;
    enum metric_unit unit;
    struct scale scale;
} base_units[] = {
    [UNIT_NONE] = {NULL, METRIC_UNIT_NONE, {1, 1}},
    [UNIT_BYTES] = {"bytes", METRIC_UNIT_BYTES, {1, 1}},
    [UNIT_KILOBYTES] = {"bytes", METRIC_UNIT_BYTES, {1 << 10, 1}},
    [UNIT_MEGABYTES] = {"bytes", METRIC_UNIT_BYTES, {1 << 20, 1}},
    [UNIT_SECONDS] = {"seconds", METRIC_UNIT_SECONDS, {1, 1}},
    [UNIT_MILLISECONDS] = {"seconds", METRIC_UNIT_SECONDS, {1, 1000}},
    [UNIT_PERCENT] = {"ratio", METRIC_UNIT_RATIO, {1, 100}},
    [UNIT_BITS_PER_SECOND] = {"bytes_per_second", METRIC_UNIT_BYTES_PER_SECOND, {1, 8}},
    [UNIT_MEGAHERTZ] = {"hertz", METRIC_UNIT_HERTZ, {1000000, 1}},
};

static enum formula formula_of(const struct counter_def *counter)
{
    return counter_type_find(counter->type)->formula;
}

static bool counts_ticks(const struct counter_def *counter)
{
    switch (formula_of(counter)) {
    case FORMULA_QUEUE:
    case FORMULA_BUSY:
    case FORMULA_BUSY_INVERSE:
    case FORMULA_MULTI_BUSY:
    case FORMULA_MULTI_INVERSE:
    case FORMULA_AVERAGE_TIME:
        return true;
    default:
        return false;
    }
}

/* The unit of a cell's first number. */
static enum unit raw_unit(const struct counter_def *counter)
{
    if (counts_ticks(counter))
        return UNIT_SECONDS;
    if (formula_of(counter) == FORMULA_FRACTION || formula_of(counter) == FORMULA_ELAPSED ||
        formula_of(counter) == FORMULA_SAMPLE_FRACTION)
        return UNIT_NONE;
    return counter->unit;
}

struct form form_of_part(const struct counter_def *counter, enum part part)
{
    bool is_first_number = part == PART_TOTAL || part == PART_VALUE;
    enum unit unit = is_first_number           ? raw_unit(counter)
                     : part == PART_START_TIME ? UNIT_SECONDS
                                               : UNIT_NONE;
    struct form form = {
        {part, base_units[unit].scale, counter_type_is_real(counter_type_find(counter->type))},
        base_units[unit].unit};

    if (is_first_number && counts_ticks(counter))
        form.recipe.scale.divisor = (double)schema_frequency(counter);
    return form;
}

/* Whether a gauge of this name would pass for a part of a counter, a summary or a histogram. */
static bool has_reserved_end(struct text name)
{
    return text_strip_suffix(&name, "_total") || text_strip_suffix(&name, "_count") ||
           text_strip_suffix(&name, "_sum") || text_strip_suffix(&name, "_bucket") ||
           text_strip_suffix(&name, "_created");
}

/* To OpenMetrics, the gauge of `Values Sent` and the total of `Values Sent/sec` are one family. */
static bool has_rate_twin(const struct schema *schema, const struct counter_def *counter)
{
    struct text name = text_from(counter->name);

    for (size_t i = 0; i < schema->counter_count; i++) {
        struct text other = text_from(schema->counters[i].name);

        if (text_alike(text_head(other, name.size), name) &&
            text_matches(text_trim(text_skip(other, name.size)), TEXT_OF("/*sec")) &&
            formula_of(&schema->counters[i]) == FORMULA_RATE)
            return true;
    }
    return false;
}

static void add_name(struct buffer *name, const struct schema *schema,
                     const struct counter_def *counter, const struct shape *shape)
{
    enum unit unit = shape->part == PART_ITEMS ? UNIT_NONE : raw_unit(counter);
    bool is_total = formula_of(counter) == FORMULA_RATE;

    buffer_add_string(name, "tacho");
    words_add(name, text_from(schema->name), (struct wording){0});
    if (shape->is_inverse)
        buffer_add_string(name, "_not");
    words_add(name, text_from(counter->name),
              (struct wording){unit, base_units[unit].word, is_total});

    struct text stem = buffer_text(name);
    if (shape->part == PART_VALUE && (has_reserved_end(stem) || has_rate_twin(schema, counter)))
        buffer_add_string(name, "_value");
    else if (!text_is(text_from(shape->suffix), "_total") || !text_strip_suffix(&stem, "_total"))
        buffer_add_string(name, shape->suffix);
}

size_t form_default(const struct schema *schema, const struct counter_def *counter,
                    struct form forms[FORM_MAX_PARTS])
{
    const struct shape *shape =
        shapes[counter->type == COUNTER_RUNNING ? FORMULA_DELTA : formula_of(counter)];
    struct buffer name = {.limit = FORM_MAX_NAME};
    size_t count = 0;

    for (; count < FORM_MAX_PARTS && shape[count].suffix && !name.failed; count++) {
        buffer_truncate(&name, 0);
        add_name(&name, schema, counter, &shape[count]);
        forms[count] = form_of_part(counter, shape[count].part);
        forms[count].note = shape[count].note;
        snprintf(forms[count].name, FORM_MAX_NAME, "%.*s", TEXT_ARGS(buffer_text(&name)));
    }
    if (name.failed)
        count = 0;
    buffer_release(&name);
    return count;
}
