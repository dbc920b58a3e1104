#include "sources/events/synthetic_source.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "sources/events/watcher.h"

#include <stdlib.h>

struct synthetic_source {
    size_t count;
    struct watcher *watchers[];
};

static bool may_have(const struct source_options *options, struct path path)
{
    for (const struct synthetic *next = options->synthetic; next; next = next->next) {
        if (text_matches(text_from(next->object), path.object))
            return true;
    }
    return false;
}

static void close_source(void *source)
{
    struct synthetic_source *self = source;
    uint64_t deadline_ns = clock_monotonic_ns() + SOURCE_CLOSE_MS * NS_PER_MS;

    for (size_t i = 0; i < self->count; i++)
        watcher_stop(self->watchers[i]);
    for (size_t i = 0; i < self->count; i++)
        watcher_free(self->watchers[i], deadline_ns);
    free(self);
}

static void *open_source(const struct source_options *options, struct error *err)
{
    struct synthetic_source *self =
        calloc(1, sizeof *self + (SYNTHETIC_MAX_OBJECTS + 1) * sizeof(struct watcher *));

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    for (const struct synthetic *next = options->synthetic; next; next = next->next) {
        struct synthetic placed = *next;

        placed.events.proc_root = options->proc_root;
        if (!(self->watchers[self->count] = watcher_new(&placed, err))) {
            close_source(self);
            return NULL;
        }
        self->count++;
    }
    return self;
}

/* Whoever only looks starts no tracing. The instances that events would bring are shown as `*`,
 * which as a path selects them. */
static void show_shape(const struct schema *schema, struct reading *reading)
{
    struct frame *frame = reading_frame(reading, schema);

    if (!frame)
        return;

    size_t row =
        schema->has_instances ? frame_add_row(frame, (struct instance_key){TEXT_OF("*")}) : 0;
    for (size_t i = 0; i < schema->counter_count; i++)
        frame_set_real(frame, row, i, 0);
}

static bool read_source(void *source, struct reading *reading, struct error *err)
{
    struct synthetic_source *self = source;
    struct event_counts sum = {0};

    (void)err;
    for (size_t i = 0; i < self->count; i++) {
        struct watcher *watcher = self->watchers[i];
        const struct schema *schema = watcher_schema(watcher);

        if (reading_question(reading).is_single)
            show_shape(schema, reading);
        else if (reading_selects_object(reading, schema))
            watcher_read(watcher, reading);
        else
            watcher_stop(watcher);

        struct event_counts counts = watcher_counts(watcher);
        sum = (struct event_counts){sum.seen + counts.seen, sum.lost + counts.lost,
                                    sum.late + counts.late};
    }
    reading_count_events(reading, sum);
    return true;
}

const struct source_class synthetic_source = {
    "synthetic", NULL, open_source, read_source, close_source, may_have, .has_own_check = true,
};
