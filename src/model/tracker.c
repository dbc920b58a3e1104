#include "model/tracker.h"

#include "base/array.h"
#include "model/cook.h"
#include "model/match.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A selected counter of an instance. Its series starts, and gets a serial, with its first cell. */
struct track {
    struct series series;
    struct cook cook;
    const struct counter_type *type;
};

/* An instance, and its tracks in the order of the counters. Its texts follow the tracks. One that
 * nothing selects is kept too, so that its name is not matched again on every round. */
struct row {
    struct instance instance;
    uint64_t seen_in; /* the last feed that had it */
    uint32_t intervals;
    size_t track_count;
    struct track tracks[];
};

/* An object of one host, as one reading gives it. */
struct table {
    const struct reading *reading;
    const struct schema *schema;
    char *host;
    struct match *match;
    uint64_t seen_in;
    struct row **rows;
    size_t row_count;
    size_t row_capacity;
    struct map by_identity;
};

struct tracker {
    struct selection *selection;
    struct table *tables;
    size_t table_count;
    size_t table_capacity;
    uint32_t *free_slots; /* has room for every slot, so that freeing one cannot fail */
    size_t free_count;
    size_t slot_capacity;
    struct sample *samples;
    size_t sample_count;
    size_t sample_capacity;
    int64_t time_ns;
    uint32_t due;
    uint64_t feeds;
    struct tracker_counts counts;
};

static bool start_series(struct tracker *tracker, struct series *series)
{
    size_t count = tracker->counts.series;

    if (count == TRACKER_MAX_SERIES ||
        !ARRAY_RESERVE(tracker->free_slots, tracker->slot_capacity, count + 1))
        return false;
    series->slot =
        tracker->free_count > 0 ? tracker->free_slots[--tracker->free_count] : (uint32_t)count;
    series->serial = ++tracker->counts.changes;
    tracker->counts.series++;
    return true;
}

static void free_row(struct tracker *tracker, struct row *row)
{
    for (size_t i = 0; row && i < row->track_count; i++) {
        if (row->tracks[i].series.serial != 0) {
            tracker->free_slots[tracker->free_count++] = row->tracks[i].series.slot;
            tracker->counts.series--;
            tracker->counts.changes++;
        }
    }
    free(row);
}

static struct text keep_text(char **end, struct text text)
{
    struct text kept = {*end, text.size};

    if (text.size > 0)
        memcpy(*end, text.data, text.size);
    *end += text.size;
    return kept;
}

static struct row *new_row(const struct table *table, struct instance instance)
{
    const struct schema *schema = table->schema;
    const uint32_t *intervals = match_instance(table->match, instance.name);
    size_t count = 0;

    for (size_t i = 0; i < schema->counter_count; i++)
        count += intervals[i] != 0;
    struct row *row = calloc(1, sizeof *row + count * sizeof(struct track) + instance.name.size +
                                    instance.labels.size);
    if (!row)
        return NULL;

    char *texts = (char *)(row->tracks + count);
    row->instance = instance;
    row->instance.name = keep_text(&texts, instance.name);
    row->instance.labels = keep_text(&texts, instance.labels);
    for (size_t i = 0; i < schema->counter_count; i++) {
        if (intervals[i] == 0)
            continue;
        row->intervals |= intervals[i];
        row->tracks[row->track_count++] = (struct track){
            .series = {table->host, schema, schema->has_instances ? &row->instance : NULL,
                       &schema->counters[i], .interval = intervals[i]},
            .type = counter_type_find(schema->counters[i].type),
        };
    }
    return row;
}

/* Makes a row anew, for another name or selection. The counters that it had keep their past.
 * When out of memory, the row stays as it is. */
static bool rebuild_row(struct tracker *tracker, struct table *table, size_t index,
                        struct instance instance)
{
    struct row *former = table->rows[index];
    struct row *row = new_row(table, instance);
    size_t from = 0;

    if (!row)
        return false;
    for (size_t i = 0; i < row->track_count; i++) {
        struct track *track = &row->tracks[i];

        while (from < former->track_count &&
               former->tracks[from].series.counter < track->series.counter)
            from++;
        if (from == former->track_count ||
            former->tracks[from].series.counter != track->series.counter)
            continue;
        struct track *old = &former->tracks[from];
        track->cook = old->cook;
        track->series.slot = old->series.slot;
        track->series.serial = old->series.serial ? ++tracker->counts.changes : 0;
        old->series.serial = 0;
    }
    free_row(tracker, former);
    table->rows[index] = row;
    return true;
}

static struct row *add_row(struct table *table, struct instance instance)
{
    struct row *row = new_row(table, instance);

    if (!row ||
        !array_reserve(&table->rows, &table->row_capacity, table->row_count + 1,
                       sizeof(struct row *)) ||
        !map_put(&table->by_identity, instance.identity, (uint32_t)table->row_count)) {
        free(row);
        return NULL;
    }
    return table->rows[table->row_count++] = row;
}

/* NULL when out of memory, and for a second instance with the same identity. */
static struct row *row_for(struct tracker *tracker, struct table *table, struct instance instance)
{
    uint32_t index;

    if (!map_get(&table->by_identity, instance.identity, &index))
        return add_row(table, instance);

    const struct row *row = table->rows[index];
    if (row->seen_in == tracker->feeds)
        return NULL;
    if ((!text_equal(row->instance.name, instance.name) ||
         !text_equal(row->instance.labels, instance.labels)) &&
        !rebuild_row(tracker, table, index, instance))
        return NULL;
    return table->rows[index];
}

/* A source may leave out an instance that nothing due asks for, so only those that were due have
 * left. */
static void drop_leavers(struct tracker *tracker, struct table *table, uint32_t due)
{
    size_t kept = 0;

    for (size_t i = 0; i < table->row_count; i++) {
        struct row *row = table->rows[i];

        if (row->seen_in != tracker->feeds && (row->intervals == 0 || row->intervals & due)) {
            map_remove(&table->by_identity, row->instance.identity);
            free_row(tracker, row);
            continue;
        }
        if (kept != i)
            map_put(&table->by_identity, row->instance.identity, (uint32_t)kept);
        table->rows[kept++] = row;
    }
    table->row_count = kept;
}

static void drop_table(struct tracker *tracker, size_t index)
{
    struct table *table = &tracker->tables[index];

    for (size_t i = 0; i < table->row_count; i++)
        free_row(tracker, table->rows[i]);
    map_release(&table->by_identity);
    match_free(table->match);
    free(table->rows);
    free(table->host);
    memmove(table, table + 1, (--tracker->table_count - index) * sizeof *table);
}

static struct table *table_for(struct tracker *tracker, const struct reading *reading,
                               const struct frame *frame)
{
    for (size_t i = 0; i < tracker->table_count; i++) {
        struct table *table = &tracker->tables[i];

        if (table->schema == frame->schema && table->reading == reading &&
            strcmp(table->host, frame->host) == 0)
            return table;
    }
    if (!ARRAY_RESERVE(tracker->tables, tracker->table_capacity, tracker->table_count + 1))
        return NULL;

    struct table *table = &tracker->tables[tracker->table_count++];
    *table = (struct table){.reading = reading,
                            .schema = frame->schema,
                            .host = text_duplicate(text_from(frame->host)),
                            .match = match_new(tracker->selection, frame->host, frame->schema)};
    if (table->host && table->match)
        return table;
    drop_table(tracker, tracker->table_count - 1);
    return NULL;
}

static void cook_row(struct tracker *tracker, struct row *row, const struct cell *cells,
                     uint32_t due)
{
    for (size_t i = 0; i < row->track_count; i++) {
        struct track *track = &row->tracks[i];
        struct series *series = &track->series;

        if (!(series->interval & due))
            continue;
        struct cell cell = cells[series->counter - series->schema->counters];
        double value =
            cook_next(&track->cook, track->type, schema_frequency(series->counter), cell);
        if (!cell.is_present)
            continue;
        if ((series->serial == 0 && !start_series(tracker, series)) ||
            !ARRAY_RESERVE(tracker->samples, tracker->sample_capacity, tracker->sample_count + 1))
            tracker->counts.dropped++;
        else
            tracker->samples[tracker->sample_count++] =
                (struct sample){series, cell, value, cook_totals(&track->cook, cell)};
    }
}

static void feed_frame(struct tracker *tracker, const struct reading *reading,
                       const struct frame *frame, uint32_t due)
{
    struct table *table = table_for(tracker, reading, frame);

    tracker->counts.dropped += frame->dropped_rows + (table ? 0 : frame->row_count);
    if (!table)
        return;
    table->seen_in = tracker->feeds;
    for (size_t i = 0; i < frame->row_count; i++) {
        struct row *row = row_for(tracker, table, frame_instance(frame, i));

        if (!row) {
            tracker->counts.dropped++;
            continue;
        }
        row->seen_in = tracker->feeds;
        cook_row(tracker, row, frame_cells(frame, i), due);
    }
    drop_leavers(tracker, table, due);
}

void tracker_feed(struct tracker *tracker, const struct reading *reading)
{
    struct question question = reading_question(reading);
    const struct frame *frame;

    assert(question.selection == tracker->selection);
    tracker->feeds++;
    for (size_t position = 0; (frame = reading_next_frame(reading, &position));)
        feed_frame(tracker, reading, frame, question.due);

    for (size_t i = tracker->table_count; i-- > 0;) {
        const struct table *table = &tracker->tables[i];

        if (table->reading == reading && table->seen_in != tracker->feeds &&
            match_object(table->match) & question.due)
            drop_table(tracker, i);
    }
}

static bool reselect_table(struct tracker *tracker, struct table *table)
{
    match_free(table->match);
    table->match = match_new(tracker->selection, table->host, table->schema);
    if (!table->match || match_object(table->match) == 0)
        return false;
    for (size_t i = 0; i < table->row_count; i++) {
        if (!rebuild_row(tracker, table, i, table->rows[i]->instance))
            return false;
    }
    return true;
}

void tracker_select(struct tracker *tracker, struct selection *selection)
{
    struct selection *former = tracker->selection;

    tracker->selection = selection_hold(selection);
    tracker->sample_count = 0;
    for (size_t i = tracker->table_count; i-- > 0;) {
        if (!reselect_table(tracker, &tracker->tables[i]))
            drop_table(tracker, i);
    }
    selection_release(former);
}

void tracker_succeed(struct tracker *tracker, const struct tracker *former)
{
    assert(tracker->counts.series == 0);
    tracker->counts.changes = former->counts.changes;
}

struct tracker *tracker_new(struct selection *selection)
{
    struct tracker *tracker = calloc(1, sizeof *tracker);

    if (tracker)
        tracker->selection = selection_hold(selection);
    return tracker;
}

void tracker_free(struct tracker *tracker)
{
    if (!tracker)
        return;
    while (tracker->table_count > 0)
        drop_table(tracker, tracker->table_count - 1);
    selection_release(tracker->selection);
    free(tracker->tables);
    free(tracker->free_slots);
    free(tracker->samples);
    free(tracker);
}

void tracker_begin(struct tracker *tracker, int64_t time_ns)
{
    tracker->time_ns = time_ns;
    tracker->due = ALL_INTERVALS;
    tracker->sample_count = 0;
}

void tracker_set_due(struct tracker *tracker, uint32_t due)
{
    tracker->due = due;
}

struct round tracker_round(const struct tracker *tracker)
{
    return (struct round){tracker->time_ns, tracker->samples, tracker->sample_count, tracker->due};
}

size_t tracker_visit(const struct tracker *tracker, struct path path,
                     bool (*visit)(void *context, const struct series *series), void *context)
{
    size_t count = 0;

    for (size_t t = 0; t < tracker->table_count; t++) {
        const struct table *table = &tracker->tables[t];

        if (!path_selects_host(path, table->host) || !match_names_object(path, table->schema))
            continue;
        for (size_t r = 0; r < table->row_count; r++) {
            const struct row *row = table->rows[r];

            if (!path_selects_instance(path, row->instance.name))
                continue;
            for (size_t i = 0; i < row->track_count; i++) {
                const struct series *series = &row->tracks[i].series;

                if (series->serial == 0 || !match_names_counter(path, series->counter))
                    continue;
                count++;
                if (!visit || !visit(context, series))
                    return count;
            }
        }
    }
    return count;
}

void tracker_visit_instances(const struct tracker *tracker, const struct schema *schema,
                             void (*visit)(void *context, const struct instance *instance),
                             void *context)
{
    for (size_t t = 0; t < tracker->table_count; t++) {
        const struct table *table = &tracker->tables[t];

        for (size_t r = 0; table->schema == schema && r < table->row_count; r++)
            visit(context, &table->rows[r]->instance);
    }
}

struct tracker_counts tracker_counts(const struct tracker *tracker)
{
    return tracker->counts;
}
