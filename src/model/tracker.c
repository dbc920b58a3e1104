#include "model/tracker.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* An object of one host, as one reading gives it. */
struct object {
    const struct reading *reading;
    uint64_t key;
    bool is_in_reading; /* during a feed */
    struct table table;
};

struct tracker {
    struct selection *selection;
    struct object *objects;
    size_t object_count;
    size_t object_capacity;
    struct map by_key; /* where each was last found; it may have moved down since */
    uint32_t likely;   /* the one after the last that was found */
    struct ledger ledger;
    int64_t time_ns;
    uint32_t due;
};

struct tracker *tracker_new(struct selection *selection)
{
    struct tracker *tracker = calloc(1, sizeof *tracker);

    if (tracker)
        tracker->selection = selection_hold(selection);
    return tracker;
}

static void drop_object(struct tracker *tracker, size_t index)
{
    struct object *object = &tracker->objects[index];

    map_remove(&tracker->by_key, object->key);
    table_release(&object->table, &tracker->ledger);
    memmove(object, object + 1, (--tracker->object_count - index) * sizeof *object);
}

void tracker_free(struct tracker *tracker)
{
    if (!tracker)
        return;
    while (tracker->object_count > 0)
        drop_object(tracker, tracker->object_count - 1);
    selection_release(tracker->selection);
    map_release(&tracker->by_key);
    free(tracker->objects);
    free(tracker->ledger.free_slots);
    free(tracker->ledger.samples);
    free(tracker);
}

void tracker_succeed(struct tracker *tracker, const struct tracker *former)
{
    assert(tracker->ledger.counts.series == 0);
    tracker->ledger.counts.changes = former->ledger.counts.changes;
}

void tracker_select(struct tracker *tracker, struct selection *selection)
{
    struct selection *former = tracker->selection;

    tracker->selection = selection_hold(selection);
    tracker->ledger.sample_count = 0;
    for (size_t i = tracker->object_count; i-- > 0;) {
        if (!table_select(&tracker->objects[i].table, selection, &tracker->ledger))
            drop_object(tracker, i);
    }
    selection_release(former);
}

void tracker_begin(struct tracker *tracker, int64_t time_ns)
{
    tracker->time_ns = time_ns;
    tracker->due = ALL_INTERVALS;
    tracker->ledger.sample_count = 0;
}

void tracker_set_due(struct tracker *tracker, uint32_t due)
{
    tracker->due = due;
}

/* NULL when out of memory. */
static struct object *object_for(struct tracker *tracker, const struct reading *reading,
                                 const struct frame *frame)
{
    uint64_t key = hash_pair(hash_pair((uintptr_t)reading, (uintptr_t)frame->schema),
                             hash_text(text_from(frame->host)));
    uint32_t index = tracker->likely++;

    if (index < tracker->object_count && tracker->objects[index].key == key)
        return &tracker->objects[index];
    if (map_get(&tracker->by_key, key, &index)) {
        while (index >= tracker->object_count || tracker->objects[index].key != key)
            index--;
        map_put(&tracker->by_key, key, index);
        tracker->likely = index + 1;
        assert(tracker->objects);
        return &tracker->objects[index];
    }
    if (!ARRAY_RESERVE(tracker->objects, tracker->object_capacity, tracker->object_count + 1) ||
        !map_put(&tracker->by_key, key, (uint32_t)tracker->object_count))
        return NULL;

    struct object *object = &tracker->objects[tracker->object_count++];
    object->reading = reading;
    object->key = key;
    if (table_init(&object->table, frame, tracker->selection))
        return object;
    drop_object(tracker, tracker->object_count - 1);
    return NULL;
}

static bool gives_way(const struct tracker *tracker, const struct schema *schema)
{
    for (size_t i = 0; schema->is_guest && i < tracker->object_count; i++) {
        const struct schema *other = tracker->objects[i].table.shape.schema;

        if (!other->is_guest && text_alike(text_from(other->name), text_from(schema->name)))
            return true;
    }
    return false;
}

void tracker_feed(struct tracker *tracker, const struct reading *reading)
{
    struct question question = reading_question(reading);
    uint32_t recorded_due = reading_recorded(reading).due;
    const struct frame *frame;

    assert(question.selection == tracker->selection);
    for (size_t i = 0; reading_has_jump(reading) && i < tracker->object_count; i++) {
        if (tracker->objects[i].reading == reading)
            table_forget_past(&tracker->objects[i].table);
    }
    for (size_t position = 0; (frame = reading_next_frame(reading, &position));) {
        if (gives_way(tracker, frame->schema))
            continue;

        struct object *object = object_for(tracker, reading, frame);
        tracker->ledger.counts.dropped += frame->dropped_rows + (object ? 0 : frame->row_count);
        if (object) {
            object->is_in_reading = true;
            table_feed(&object->table, frame, question.due, &tracker->ledger);
        }
    }
    for (size_t i = tracker->object_count; i-- > 0;) {
        struct object *object = &tracker->objects[i];

        if (object->reading != reading)
            continue;

        bool is_missing = !object->is_in_reading && !reading_is_partial(reading) &&
                          match_object(object->table.shape.match) & question.due;
        if (object->is_in_reading || is_missing)
            table_drop_leavers(&object->table, question.due & recorded_due, &tracker->ledger);
        object->is_in_reading = false;
        if (is_missing && (recorded_due == ALL_INTERVALS || object->table.row_count == 0))
            drop_object(tracker, i);
    }
    tracker->due &= recorded_due;
}

struct round tracker_round(const struct tracker *tracker)
{
    return (struct round){tracker->time_ns, tracker->ledger.samples, tracker->ledger.sample_count,
                          tracker->due};
}

size_t tracker_visit(const struct tracker *tracker, struct path path,
                     bool (*visit)(void *context, const struct series *series), void *context)
{
    size_t count = 0;

    for (size_t t = 0; t < tracker->object_count; t++) {
        struct table *table = &tracker->objects[t].table;
        size_t first = 0;
        size_t end = 0;

        if (path_selects_host(path, table->shape.host) &&
            match_names_object(path, table->shape.schema))
            table_narrow(table, path, &first, &end);
        for (size_t r = first; r < end; r++) {
            const struct row *row = table->rows[r];

            if (!match_names_instance(path, table->shape.schema, row->instance.name))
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
    for (size_t t = 0; t < tracker->object_count; t++) {
        const struct table *table = &tracker->objects[t].table;

        for (size_t r = 0; table->shape.schema == schema && r < table->row_count; r++)
            visit(context, &table->rows[r]->instance);
    }
}

struct tracker_counts tracker_counts(const struct tracker *tracker)
{
    return tracker->ledger.counts;
}
