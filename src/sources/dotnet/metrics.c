#include "sources/dotnet/metrics.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

enum { MISSED_REPORTS = 3, GRACE_S = 10, MAX_INTERVAL_S = 7 * 24 * 3600 };

struct reported_series {
    uint64_t key;
    uint64_t serial;
    uint32_t entry; /* in the catalog */
    char *texts;    /* its labels, then its part of the instance's name */
    size_t labels_size, name_size;
    double value; /* NaN when absent */
    double weight;
    uint64_t clock;
    double interval_s;
    uint64_t batch;
    int64_t seen_ns; /* the last round before which it was reported */
    bool is_fresh;   /* reported since the last round */
    bool was_shown;  /* since the last report */
    bool is_tentative;
};

void dotnet_metrics_release(struct dotnet_metrics *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->series[i].texts);
    free(self->series);
    map_release(&self->by_key);
    *self = (struct dotnet_metrics){self->catalog};
}

/* An instance is named after the values of its labels, for outputs that have only names. */
static bool name_series(struct reported_series *series, struct text labels)
{
    struct buffer texts = {.limit = 2 * labels.size};

    series->labels_size = labels.size;
    buffer_add(&texts, labels);
    for (struct text key, value; instance_next_label(&labels, &key, &value);) {
        if (texts.size > series->labels_size)
            buffer_add_byte(&texts, ',');
        buffer_add(&texts, value);
    }
    if (texts.failed) {
        buffer_release(&texts);
        return false;
    }
    series->texts = texts.data;
    series->name_size = texts.size - series->labels_size;
    return true;
}

static struct reported_series *find_series(struct dotnet_metrics *self,
                                           const struct dotnet_report *report)
{
    struct reported_series series = {.value = NAN, .is_tentative = true};
    uint32_t index;

    if (!dotnet_catalog_enter(self->catalog, &report->instrument, &series.entry))
        return NULL;
    series.key = hash_pair(series.entry, hash_text(report->labels));
    if (map_get(&self->by_key, series.key, &index))
        return &self->series[index];
    if (self->count == DOTNET_MAX_SERIES ||
        !ARRAY_RESERVE(self->series, self->capacity, self->count + 1) ||
        !name_series(&series, report->labels))
        return NULL;
    if (!map_put(&self->by_key, series.key, (uint32_t)self->count)) {
        free(series.texts);
        return NULL;
    }
    series.serial = ++self->serials;
    self->series[self->count] = series;
    return &self->series[self->count++];
}

static bool is_in_batch(const struct reported_series *series, const struct dotnet_report *report)
{
    return report->batch != 0 && report->batch == series->batch;
}

static void add_to_total(struct reported_series *series, const struct dotnet_report *report)
{
    if (isnan(series->value))
        series->value = 0;
    if (!isfinite(series->value + report->value))
        return;
    series->value += report->value;
    if (!is_in_batch(series, report))
        series->clock += (uint64_t)(series->interval_s * SCHEMA_TICKS_PER_SECOND + 0.5);
    series->batch = report->batch;
}

static void merge(struct reported_series *series, const struct dotnet_report *report)
{
    double value = report->value;

    if (series->was_shown && !is_in_batch(series, report))
        series->value = NAN;
    if (!isfinite(value))
        return;
    if (isnan(series->value)) {
        series->weight = report->weight;
    } else if (report->rule == DOTNET_MEAN) {
        series->weight += report->weight;
        value = series->value + (value - series->value) * report->weight / series->weight;
    } else if (report->rule == DOTNET_LAST_SUM && is_in_batch(series, report)) {
        value += series->value;
    } else if (report->rule == (value > series->value ? DOTNET_MIN : DOTNET_MAX)) {
        return;
    }
    series->value = value;
    series->batch = report->batch;
}

bool dotnet_metrics_report(struct dotnet_metrics *self, const struct dotnet_report *report)
{
    if (report->instrument.name.size == 0)
        return false;

    struct reported_series *series = find_series(self, report);
    if (!series) {
        self->is_full = true;
        return false;
    }
    series->interval_s =
        report->interval_s > 0 && report->interval_s < MAX_INTERVAL_S ? report->interval_s : 0;
    if (report->rule == DOTNET_TOTAL)
        add_to_total(series, report);
    else
        merge(series, report);
    series->is_fresh = true;
    series->was_shown = false;
    series->is_tentative &= report->is_tentative;
    return !series->is_tentative;
}

/* Whether what was reported at that interval is too old by now. */
static bool dotnet_is_stale(int64_t age_ns, double interval_s)
{
    return (double)age_ns / NS_PER_SECOND > MISSED_REPORTS * interval_s + GRACE_S;
}

static void show(struct reported_series *series, const struct dotnet_owner *owner,
                 struct frame *frame)
{
    struct text texts = {series->texts, series->labels_size + series->name_size};
    size_t row = dotnet_add_row(frame, owner, text_skip(texts, series->labels_size), series->serial,
                                text_head(texts, series->labels_size));

    series->was_shown = true;
    if (row == FRAME_NO_ROW || isnan(series->value))
        return;

    uint32_t type = frame->schema->counters[0].type;
    if (type != COUNTER_RUNNING)
        frame_set_real(frame, row, 0, series->value);
    else if (series->value >= 0 && series->value < (double)INT64_MAX)
        frame_set(frame, row, 0, (uint64_t)series->value);
    if (type == COUNTER_TALLY_RATE)
        frame_edit_cells(frame, row)->second = series->clock;
}

void dotnet_metrics_fill(struct dotnet_metrics *self, const struct dotnet_owner *owner,
                         int64_t now_ns)
{
    size_t kept = 0;

    for (size_t i = 0; i < self->count; i++) {
        struct reported_series *series = &self->series[i];

        if (series->is_fresh)
            series->seen_ns = now_ns;
        series->is_fresh = false;
        if (dotnet_is_stale(now_ns - series->seen_ns, series->interval_s)) {
            map_remove(&self->by_key, series->key);
            free(series->texts);
            self->is_full = false;
            continue;
        }

        struct frame *frame =
            series->is_tentative ? NULL : dotnet_catalog_frame(self->catalog, series->entry);
        if (frame)
            show(series, owner, frame);
        if (kept != i)
            map_put(&self->by_key, series->key, (uint32_t)kept);
        self->series[kept++] = *series;
    }
    self->count = kept;
}
