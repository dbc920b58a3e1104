#include "web/snapshot.h"

#include "base/array.h"
#include "base/number.h"

#include <stdlib.h>

enum { DRAIN_BYTES = 16 << 10 };

struct snapshot_family {
    size_t name_size;
    size_t help_size;
    size_t metric_count;
    enum metric_kind kind;
    enum metric_unit unit;
};

struct snapshot_metric {
    double value;
    size_t text_size;
};

static void add_escaped(struct buffer *out, struct text text, bool escapes_quotes)
{
    size_t start = 0;

    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];

        if (byte == '\\' || byte == '\n' || (byte == '"' && escapes_quotes)) {
            buffer_add(out, text_skip(text_head(text, i), start));
            buffer_add_byte(out, '\\');
            buffer_add_byte(out, byte == '\n' ? 'n' : byte);
            start = i + 1;
        }
    }
    buffer_add(out, text_skip(text, start));
}

void snapshot_encode(void *context, struct buffer *encoded, const struct metric_family *family,
                     struct metric_labels labels)
{
    (void)context;
    buffer_add_string(encoded, family->name);
    for (size_t i = 0; i < labels.count; i++) {
        buffer_add_byte(encoded, i == 0 ? '{' : ',');
        buffer_add(encoded, labels.items[i].name);
        buffer_add_string(encoded, "=\"");
        add_escaped(encoded, labels.items[i].value, true);
        buffer_add_byte(encoded, '"');
    }
    buffer_add_string(encoded, labels.count > 0 ? "} " : " ");
}

static bool copy_family(struct snapshot *self, const struct metric_family *family)
{
    struct text name = text_from(family->name);
    struct text help = text_from(family->help);
    struct snapshot_family copy = {name.size, help.size, 0, family->kind, family->unit};

    for (const struct metric *metric = family->first; metric; metric = metric->next) {
        if (metric->state == METRIC_ENDED)
            continue;
        if (copy.metric_count++ == 0) {
            buffer_add(&self->texts, name);
            buffer_add(&self->texts, help);
        }
        buffer_add(&self->texts, metric->encoded);
        self->metrics[self->metric_count++] =
            (struct snapshot_metric){metric->value, metric->encoded.size};
    }
    if (copy.metric_count == 0)
        return true;
    if (!ARRAY_RESERVE(self->families, self->family_capacity, self->family_count + 1))
        return false;
    self->families[self->family_count++] = copy;
    return !self->texts.failed;
}

static bool copy_all(struct snapshot *self, const struct metric_table *table)
{
    struct metric_counts counts = metric_table_counts(table);
    bool is_copied =
        ARRAY_RESERVE(self->metrics, self->metric_capacity, counts.fresh + counts.kept);

    self->texts.limit = SNAPSHOT_MAX_TEXT_BYTES;
    buffer_truncate(&self->texts, 0);
    self->family_count = self->metric_count = 0;
    self->changes = counts.changes;
    for (const struct metric_family *family = metric_table_families(table); family && is_copied;
         family = family->next)
        is_copied = copy_family(self, family);
    return is_copied;
}

static void copy_values(struct snapshot *self, const struct metric_table *table)
{
    struct snapshot_metric *copy = self->metrics;

    for (const struct metric_family *family = metric_table_families(table); family;
         family = family->next) {
        for (const struct metric *metric = family->first; metric; metric = metric->next) {
            if (metric->state != METRIC_ENDED)
                copy++->value = metric->value;
        }
    }
}

bool snapshot_take(struct snapshot *snapshot, const struct metric_table *table)
{
    if (snapshot->changes == metric_table_counts(table).changes) {
        copy_values(snapshot, table);
    } else if (!copy_all(snapshot, table)) {
        snapshot_release(snapshot);
        return false;
    }
    return true;
}

void snapshot_release(struct snapshot *snapshot)
{
    buffer_release(&snapshot->texts);
    free(snapshot->families);
    free(snapshot->metrics);
    *snapshot = (struct snapshot){0};
}

static struct text take_text(struct text *rest, size_t size)
{
    struct text taken = text_head(*rest, size);

    *rest = text_skip(*rest, size);
    return taken;
}

static void start_comment(struct buffer *out, struct text keyword, struct text name)
{
    buffer_add(out, keyword);
    buffer_add(out, name);
    buffer_add_byte(out, ' ');
}

/* OpenMetrics allows a unit only where the name ends in it. */
static void add_unit(struct buffer *out, struct text name, enum metric_unit unit)
{
    static const char *const suffixes[] = {
        [METRIC_UNIT_SECONDS] = "_seconds",
        [METRIC_UNIT_BYTES] = "_bytes",
        [METRIC_UNIT_RATIO] = "_ratio",
        [METRIC_UNIT_HERTZ] = "_hertz",
        [METRIC_UNIT_BYTES_PER_SECOND] = "_bytes_per_second",
    };
    struct text stem = name;

    if (unit == METRIC_UNIT_NONE || !text_strip_suffix(&stem, suffixes[unit]))
        return;
    start_comment(out, TEXT_OF("# UNIT "), name);
    buffer_add_string(out, suffixes[unit] + 1);
    buffer_add_byte(out, '\n');
}

static void add_comments(struct buffer *out, const struct snapshot_family *family,
                         struct text *texts, bool is_openmetrics)
{
    struct text name = take_text(texts, family->name_size);

    if (is_openmetrics && family->kind == METRIC_COUNTER)
        text_strip_suffix(&name, "_total");
    start_comment(out, TEXT_OF("# HELP "), name);
    add_escaped(out, take_text(texts, family->help_size), is_openmetrics);
    start_comment(out, TEXT_OF("\n# TYPE "), name);
    buffer_add_string(out, family->kind == METRIC_COUNTER ? "counter\n" : "gauge\n");
    if (is_openmetrics)
        add_unit(out, name, family->unit);
}

void snapshot_write(const struct snapshot *snapshot, enum exposition exposition,
                    struct buffer *text, snapshot_drain *drain, void *context)
{
    const struct snapshot_metric *metric = snapshot->metrics;
    struct text texts = buffer_text(&snapshot->texts);

    for (size_t f = 0; f < snapshot->family_count; f++) {
        const struct snapshot_family *family = &snapshot->families[f];

        add_comments(text, family, &texts, exposition == EXPOSITION_OPENMETRICS);
        for (size_t i = 0; i < family->metric_count; i++, metric++) {
            buffer_add(text, take_text(&texts, metric->text_size));
            number_add_exact(text, metric->value);
            buffer_add_byte(text, '\n');
            if (drain && text->size >= DRAIN_BYTES)
                drain(context, text);
        }
    }
    if (exposition == EXPOSITION_OPENMETRICS)
        buffer_add_string(text, "# EOF\n");
}
