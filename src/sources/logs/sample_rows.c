#include "sources/logs/sample_rows.h"

#include "base/array.h"
#include "model/dimensions.h"

#include <stdlib.h>

enum { MAX_COLUMNS = METRICS_COLUMNS, BATCH_ROWS = 1024, MAX_DIMENSION_BYTES = 1 << 20 };

/* What each table's columns hold. Any other is the same for all of a series' values. */
static const struct layout {
    size_t count;
    size_t time;
    uint32_t values;
} layouts[] = {
    [TABLE_COUNTERS] = {COUNTERS_COLUMNS, COUNTERS_TIMESTAMP, 1 << COUNTERS_VALUE},
    [TABLE_CUSTOM_METRICS] = {METRICS_COLUMNS, METRICS_TIMESTAMP,
                              1 << METRICS_VALUE | 1 << METRICS_VALUE_SUM | 1 << METRICS_VALUE_MIN |
                                  1 << METRICS_VALUE_MAX},
};

/* A series of the rounds, by its slot. */
struct known {
    uint64_t serial;
    bool is_wanted;
    struct buffer dimensions;
};

struct sample_rows {
    const struct scan *scan;
    const struct layout *layout;
    struct query_run *run;
    struct buffer dimensions; /* of a recording's series */
    struct known *known;
    size_t known_capacity;
    struct value names[MAX_COLUMNS][BATCH_ROWS];
    double values[BATCH_ROWS];
};

struct sample_rows *sample_rows_new(const struct query *query, struct query_run *run)
{
    struct sample_rows *self = calloc(1, sizeof *self);

    if (self) {
        self->scan = query_scan(query);
        self->layout = &layouts[self->scan->table];
        self->run = run;
    }
    return self;
}

void sample_rows_free(struct sample_rows *rows)
{
    if (!rows)
        return;
    for (size_t i = 0; i < rows->known_capacity; i++)
        buffer_release(&rows->known[i].dimensions);
    buffer_release(&rows->dimensions);
    free(rows->known);
    free(rows);
}

static void write_dimensions(const struct sample_rows *self, const struct series *series,
                             struct buffer *dimensions)
{
    dimensions->limit = MAX_DIMENSION_BYTES;
    buffer_truncate(dimensions, 0);
    if (self->scan->table == TABLE_CUSTOM_METRICS && scan_reads(self->scan, METRICS_DIMENSIONS))
        dimensions_add(dimensions, series);
}

/* Fills the columns that are the same for all of the series' values. */
static void name_series(const struct sample_rows *self, const struct series *series,
                        const struct buffer *dimensions, struct value row[MAX_COLUMNS])
{
    struct path path = series_path(series);

    if (self->scan->table == TABLE_COUNTERS) {
        row[COUNTERS_HOST] = value_string(path.host);
        row[COUNTERS_OBJECT] = value_string(path.object);
        row[COUNTERS_INSTANCE] = value_string(path.instance);
        row[COUNTERS_COUNTER] = value_string(path.counter);
        row[COUNTERS_LABELS] = (struct value){
            VALUE_LABELS, .text = series->instance ? series->instance->labels : (struct text){0}};
    } else {
        row[METRICS_NAME] = value_string(path.counter);
        row[METRICS_VALUE_COUNT] = value_long(1);
        row[METRICS_VALUE_STD_DEV] = value_real(0);
        row[METRICS_ROLE_NAME] = value_string(TEXT_OF(DIMENSIONS_DEFAULT_ROLE));
        row[METRICS_ROLE_INSTANCE] = value_string(path.host);
        row[METRICS_DIMENSIONS] = (struct value){VALUE_LABELS, .text = buffer_text(dimensions)};
    }
}

static uint32_t name_columns(const struct sample_rows *self)
{
    const struct layout *layout = self->layout;

    return ((1U << layout->count) - 1) & ~layout->values & ~(1U << layout->time);
}

static bool is_wanted(struct sample_rows *self, const struct series *series,
                      struct buffer *dimensions)
{
    struct value row[MAX_COLUMNS] = {0};

    write_dimensions(self, series, dimensions);
    name_series(self, series, dimensions, row);
    return query_run_wants(self->run, row, name_columns(self));
}

/* The columns of names are set already. */
static bool feed(struct sample_rows *self, struct column *columns, struct column times,
                 const double *values, size_t count)
{
    columns[self->layout->time] = times;
    for (size_t i = 0; i < self->layout->count; i++) {
        if (self->layout->values >> i & 1)
            columns[i] = column_reals(values);
    }
    return query_run_feed(self->run, &(struct row_batch){columns, count});
}

/* --- Rounds --------------------------------------------------------------------------------- */

static void feed_gathered(struct sample_rows *self, int64_t time_ns, size_t count)
{
    struct column columns[MAX_COLUMNS];

    for (size_t i = 0; i < MAX_COLUMNS; i++)
        columns[i] = column_values(self->names[i]);
    if (count > 0)
        feed(self, columns, column_constant((struct value){VALUE_DATETIME, .integer = time_ns}),
             self->values, count);
}

bool sample_rows_feed_round(struct sample_rows *rows, const struct round *round, struct error *err)
{
    size_t count = 0;

    for (const struct sample *sample = round->samples;
         sample < round->samples + round->sample_count; sample++) {
        const struct series *series = sample->series;
        struct value row[MAX_COLUMNS] = {0};

        if (!ARRAY_RESERVE(rows->known, rows->known_capacity, (size_t)series->slot + 1))
            return error_no_memory(err);

        struct known *known = &rows->known[series->slot];
        if (known->serial != series->serial)
            known->is_wanted = is_wanted(rows, series, &known->dimensions);
        known->serial = series->serial;
        if (!known->is_wanted || !sample_has_value(sample))
            continue;
        name_series(rows, series, &known->dimensions, row);
        for (size_t i = 0; i < MAX_COLUMNS; i++)
            rows->names[i][count] = row[i];
        rows->values[count++] = sample->value;
        if (count == BATCH_ROWS) {
            feed_gathered(rows, round->time_ns, count);
            count = 0;
        }
    }
    feed_gathered(rows, round->time_ns, count);
    return true;
}

/* --- Recordings ----------------------------------------------------------------------------- */

static bool accepts(void *context, const struct series *series)
{
    struct sample_rows *self = context;

    return is_wanted(self, series, &self->dimensions);
}

static bool on_values(void *context, const struct series *series,
                      const struct history_values *values)
{
    struct sample_rows *self = context;
    struct value row[MAX_COLUMNS] = {0};
    struct column columns[MAX_COLUMNS];

    write_dimensions(self, series, &self->dimensions);
    name_series(self, series, &self->dimensions, row);
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        columns[i] = column_constant(row[i]);
    return feed(self, columns, column_integers(VALUE_DATETIME, values->times_ns), values->values,
                values->count);
}

bool sample_rows_feed_history(struct sample_rows *rows, struct history *history, int64_t since_ns,
                              int64_t until_ns, struct error *err)
{
    const struct history_scan scan = {
        .since_ns = since_ns > rows->scan->since_ns ? since_ns : rows->scan->since_ns,
        .until_ns = until_ns < rows->scan->until_ns ? until_ns : rows->scan->until_ns,
        .accepts = accepts,
        .on_values = on_values,
        .context = rows,
    };

    return scan.since_ns >= scan.until_ns || history_scan(history, &scan, err);
}
