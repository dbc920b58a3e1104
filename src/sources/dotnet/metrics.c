#include "sources/dotnet/metrics.h"

#include "base/calendar.h"
#include "base/hash.h"

#include <math.h>
#include <string.h>

enum { MISSED_REPORTS = 3, GRACE_S = 10, MAX_INTERVAL_S = 7 * 24 * 3600 };

struct reported_series {
    uint64_t serial;
    uint32_t entry; /* in the catalog */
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
    bool is_cut;
    char texts[]; /* its labels, then its part of the instance's name */
};

void dotnet_metrics_release(struct dotnet_metrics *self)
{
    keyed_list_release(&self->series);
    *self = (struct dotnet_metrics){self->catalog};
}

/* An instance is named after the values of its labels, for outputs that have only names. */
static struct reported_series *add_series(struct dotnet_metrics *self, uint64_t key, uint32_t entry,
                                          struct text labels)
{
    struct buffer texts = {.limit = 2 * labels.size};
    struct text rest = labels;

    buffer_add(&texts, labels);
    for (struct text name, value; instance_next_label(&rest, &name, &value);) {
        if (texts.size > labels.size)
            buffer_add_byte(&texts, ',');
        buffer_add(&texts, value);
    }

    struct reported_series *series =
        texts.failed ? NULL : keyed_list_add(&self->series, key, sizeof *series + texts.size);
    if (series) {
        *series = (struct reported_series){++self->serials,          entry, labels.size,
                                           texts.size - labels.size, NAN,   .is_tentative = true};
        memcpy(series->texts, buffer_string(&texts), texts.size);
    }
    buffer_release(&texts);
    return series;
}

static struct reported_series *find_series(struct dotnet_metrics *self,
                                           const struct dotnet_report *report)
{
    uint32_t entry;

    if (!dotnet_catalog_enter(self->catalog, &report->instrument, &entry))
        return NULL;

    uint64_t key = hash_pair(entry, hash_text(report->labels));
    struct reported_series *series = keyed_list_find(&self->series, key);
    return series || self->series.count == DOTNET_MAX_SERIES
               ? series
               : add_series(self, key, entry, report->labels);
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
    series->is_cut |= report->is_cut;
    series->is_tentative &= report->is_tentative;
    return !series->is_tentative;
}

/* Notes the time of what was reported since the last round. False once that is too long ago. */
static bool is_recent(void *context, void *item)
{
    const int64_t *now_ns = context;
    struct reported_series *series = item;

    if (series->is_fresh)
        series->seen_ns = *now_ns;
    series->is_fresh = false;
    return (double)(*now_ns - series->seen_ns) / NS_PER_SECOND <=
           MISSED_REPORTS * series->interval_s + GRACE_S;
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
    size_t count = self->series.count;

    keyed_list_sweep(&self->series, is_recent, &now_ns);
    self->is_full &= self->series.count == count;
    self->has_cut = false;
    for (size_t i = 0; i < self->series.count; i++) {
        struct reported_series *series = keyed_list_at(&self->series, i);
        struct frame *frame =
            series->is_tentative ? NULL : dotnet_catalog_frame(self->catalog, series->entry);

        self->has_cut |= frame && series->is_cut;
        if (frame)
            show(series, owner, frame);
    }
}
