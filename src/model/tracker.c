#include "model/tracker.h"

#include "base/array.h"
#include "model/cook.h"
#include "model/match.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A round of many series is as fast as memory is. So what every round needs of a row is kept small
 * and together, apart from its series, which a steady round only points to. */

/* A selected counter of an instance. Its series starts, and gets a serial, with its first cell. */
struct track {
    uint32_t interval;
    uint32_t counter;
};

/* A track that needs cooking: one of any type but a plain value. */
struct pot {
    struct cook cook;
    size_t track;
};

/* An instance, and its tracks in the order of the counters. One that nothing selects is kept too,
 * so that its name is not matched again on every round. */
struct row {
    struct instance instance;
    uint64_t seen_in; /* the last feed that had it */
    uint32_t intervals;
    size_t track_count;
    size_t started_count;
    size_t pot_count;
    struct series *series; /* one a track */
    struct track *tracks;
    struct pot pots[]; /* in the order of their tracks, which follow, and then the texts */
};

/* What a counter's definition comes to. */
struct column {
    const struct counter_type *type;
    uint64_t frequency;
};

/* An object of one host, as one reading gives it. */
struct table {
    const struct reading *reading;
    const struct schema *schema;
    char *host;
    struct match *match;
    struct column *columns;
    uint64_t seen_in;
    struct row **rows;
    size_t row_count;
    size_t row_capacity;
    struct map by_identity;
    uint32_t likely_row; /* the one after that of the last instance */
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

static bool start_series(struct tracker *tracker, struct row *row, size_t track)
{
    struct series *series = &row->series[track];
    size_t count = tracker->counts.series;

    if (count == TRACKER_MAX_SERIES ||
        !ARRAY_RESERVE(tracker->free_slots, tracker->slot_capacity, count + 1)) {
        tracker->counts.dropped++;
        return false;
    }
    series->slot =
        tracker->free_count > 0 ? tracker->free_slots[--tracker->free_count] : (uint32_t)count;
    series->serial = ++tracker->counts.changes;
    row->started_count++;
    tracker->counts.series++;
    return true;
}

static void free_row(struct tracker *tracker, struct row *row)
{
    if (!row)
        return;
    for (size_t i = 0; i < row->track_count; i++) {
        if (row->series[i].serial != 0) {
            tracker->free_slots[tracker->free_count++] = row->series[i].slot;
            tracker->counts.series--;
            tracker->counts.changes++;
        }
    }
    free(row->series);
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
    size_t pot_count = 0;

    for (size_t i = 0; i < schema->counter_count; i++) {
        count += intervals[i] != 0;
        pot_count += intervals[i] != 0 && table->columns[i].type->formula != FORMULA_VALUE;
    }
    struct row *row =
        calloc(1, sizeof *row + pot_count * sizeof(struct pot) + count * sizeof(struct track) +
                      instance.name.size + instance.labels.size);
    if (!row || (count > 0 && !(row->series = calloc(count, sizeof *row->series)))) {
        free(row);
        return NULL;
    }
    row->tracks = (struct track *)(row->pots + pot_count);

    char *texts = (char *)(row->tracks + count);
    row->instance = instance;
    row->instance.name = keep_text(&texts, instance.name);
    row->instance.labels = keep_text(&texts, instance.labels);
    for (uint32_t i = 0; row->track_count < count; i++) {
        if (intervals[i] == 0)
            continue;
        row->intervals |= intervals[i];
        if (table->columns[i].type->formula != FORMULA_VALUE)
            row->pots[row->pot_count++].track = row->track_count;
        row->series[row->track_count] =
            (struct series){table->host,
                            schema,
                            schema->has_instances ? &row->instance : NULL,
                            &schema->counters[i],
                            .interval = intervals[i],
                            .is_named = match_named(table->match)[i]};
        row->tracks[row->track_count++] = (struct track){intervals[i], i};
    }
    return row;
}

/* The counters that both rows have keep their past. */
static void inherit(struct tracker *tracker, const struct table *table, struct row *row,
                    struct row *former)
{
    const struct pot *former_pot = former->pots;
    struct pot *pot = row->pots;

    for (size_t counter = 0, from = 0, to = 0; counter < table->schema->counter_count; counter++) {
        bool had = from < former->track_count && former->tracks[from].counter == counter;
        bool has = to < row->track_count && row->tracks[to].counter == counter;
        bool has_pot = table->columns[counter].type->formula != FORMULA_VALUE;

        if (had && has && former->series[from].serial != 0) {
            former->series[from].serial = 0;
            row->series[to].slot = former->series[from].slot;
            row->series[to].serial = ++tracker->counts.changes;
            row->started_count++;
        }
        if (had && has && has_pot)
            pot->cook = former_pot->cook;
        from += had;
        to += has;
        former_pot += had && has_pot;
        pot += has && has_pot;
    }
}

/* Makes a row anew, for another name or selection. When out of memory, the row stays as it is. */
static bool rebuild_row(struct tracker *tracker, struct table *table, size_t index,
                        struct instance instance)
{
    struct row *former = table->rows[index];
    struct row *row = new_row(table, instance);

    if (!row)
        return false;
    inherit(tracker, table, row, former);
    free_row(tracker, former);
    table->rows[index] = row;
    return true;
}

static struct row *add_row(struct tracker *tracker, struct table *table, struct instance instance)
{
    struct row *row = new_row(table, instance);

    if (!row ||
        !array_reserve(&table->rows, &table->row_capacity, table->row_count + 1,
                       sizeof(struct row *)) ||
        !map_put(&table->by_identity, instance.identity, (uint32_t)table->row_count)) {
        free_row(tracker, row);
        return NULL;
    }
    return table->rows[table->row_count++] = row;
}

/* Rows lie apart, so the processor cannot foresee them. A later one is most likely of this one's
 * size; if not, a prefetch past its end does no harm. */
static void prefetch_row(const struct table *table, size_t index)
{
    enum { ROWS_AHEAD = 4, CACHE_LINE = 64 };
    const struct row *row = table->rows[index];
    size_t size = (size_t)(row->instance.labels.data - (const char *)row) + CACHE_LINE;

    for (size_t at = 0; index + ROWS_AHEAD < table->row_count && at < size; at += CACHE_LINE)
        PREFETCH((const char *)table->rows[index + ROWS_AHEAD] + at);
}

/* Instances mostly come in the order of the last time, which saves the search. */
static bool find_row(struct table *table, uint64_t identity, uint32_t *index)
{
    *index = table->likely_row;
    if ((*index >= table->row_count || table->rows[*index]->instance.identity != identity) &&
        !map_get(&table->by_identity, identity, index))
        return false;
    table->likely_row = *index + 1;
    prefetch_row(table, *index);
    return true;
}

/* NULL when out of memory, and for a second instance with the same identity. */
static struct row *row_for(struct tracker *tracker, struct table *table, struct instance instance)
{
    uint32_t index;

    if (!find_row(table, instance.identity, &index))
        return add_row(tracker, table, instance);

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
    free(table->columns);
    free(table->rows);
    free(table->host);
    memmove(table, table + 1, (--tracker->table_count - index) * sizeof *table);
}

static struct column *new_columns(const struct schema *schema)
{
    struct column *columns = calloc(schema->counter_count + 1, sizeof *columns);

    for (size_t i = 0; columns && i < schema->counter_count; i++) {
        const struct counter_type *type = counter_type_find(schema->counters[i].type);

        columns[i] = (struct column){type, schema_frequency(&schema->counters[i])};
    }
    return columns;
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
                            .columns = new_columns(frame->schema),
                            .match = match_new(tracker->selection, frame->host, frame->schema)};
    if (table->host && table->columns && table->match)
        return table;
    drop_table(tracker, tracker->table_count - 1);
    return NULL;
}

/* Drops the samples that are not due or have no cell, and starts the series of the others. */
static size_t sift_samples(struct tracker *tracker, struct row *row, struct sample *samples,
                           uint32_t due)
{
    size_t kept = 0;

    for (size_t i = 0; i < row->track_count; i++) {
        if (row->tracks[i].interval & due && samples[i].raw.is_present &&
            (row->started_count == row->track_count || row->series[i].serial != 0 ||
             start_series(tracker, row, i)))
            samples[kept++] = samples[i];
    }
    return kept;
}

/* There is room for a sample of each track. Each is first taken to be a plain value that belongs in
 * the round, and what is not is put right afterwards: so this loop has nothing to decide. */
NOT_INLINE static void cook_row(struct tracker *tracker, const struct column *columns,
                                struct row *row, const struct cell *cells, uint32_t due)
{
    struct sample *samples = tracker->samples + tracker->sample_count;
    const struct track *tracks = row->tracks;
    const struct series *series = row->series;
    size_t count = row->track_count;
    bool is_whole = row->started_count == count && (row->intervals & ~due) == 0;

    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = &cells[tracks[i].counter];

        samples[i].series = &series[i];
        samples[i].raw = *cell;
        samples[i].value = cook_plain(cell->value);
        samples[i].totals = (struct totals){cell->value, cell->second};
        is_whole &= cell->is_present;
    }
    for (struct pot *pot = row->pots; pot < row->pots + row->pot_count; pot++) {
        const struct track *track = &tracks[pot->track];
        const struct column *column = &columns[track->counter];
        const struct cell *cell = &cells[track->counter];

        if (track->interval & due) {
            samples[pot->track].value =
                cook_next(&pot->cook, column->type, column->frequency, *cell);
            samples[pot->track].totals = cook_totals(&pot->cook, *cell);
        }
    }
    tracker->sample_count += is_whole ? count : sift_samples(tracker, row, samples, due);
}

static void feed_frame(struct tracker *tracker, const struct reading *reading,
                       const struct frame *frame, uint32_t due)
{
    struct table *table = table_for(tracker, reading, frame);

    tracker->counts.dropped += frame->dropped_rows + (table ? 0 : frame->row_count);
    if (!table)
        return;
    table->seen_in = tracker->feeds;
    table->likely_row = 0;
    for (size_t i = 0; i < frame->row_count; i++) {
        struct row *row = row_for(tracker, table, frame_instance(frame, i));

        if (!row) {
            tracker->counts.dropped++;
            continue;
        }
        row->seen_in = tracker->feeds;
        if (!(row->intervals & due))
            continue;
        if (ARRAY_RESERVE(tracker->samples, tracker->sample_capacity,
                          tracker->sample_count + row->track_count))
            cook_row(tracker, table->columns, row, frame_cells(frame, i), due);
        else
            tracker->counts.dropped += row->track_count;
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
                const struct series *series = &row->series[i];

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
