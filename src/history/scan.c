/* Reads a recording series by series. */
#include "base/hash.h"
#include "history/column.h"
#include "history/strand.h"
#include "history/walk.h"

#include <stdlib.h>

struct scanner {
    const struct history_scan *scan;
    struct walk walk;

    /* Of the chunk. */
    bool is_inside; /* all its rounds are wanted */
    bool has_priming;
    uint64_t longest_step_ns; /* between two rounds; huge if the clock was set back */

    const struct chunk_member *keyed_member; /* the last, and the hash of its names */
    uint64_t member_key;
    struct sheet sheet;
    int64_t times_ns[FORMAT_MAX_ROUNDS];
};

static struct series series_of(struct scanner *self, const struct chunk_series *stored)
{
    const struct chunk_member *member = &self->walk.chunk.members[stored->member];
    const struct object *object = chunk_object_of(&self->walk.chunk, stored);
    const struct counter_def *counter = &object->schema.counters[stored->counter];

    if (member != self->keyed_member) {
        self->keyed_member = member;
        self->member_key =
            hash_pair(hash_text(member->instance.name), hash_text(member->instance.labels));
    }
    return (struct series){
        .host = object->host,
        .schema = &object->schema,
        .instance = member->has_instance ? &member->instance : NULL,
        .counter = counter,
        .serial = (self->member_key + object->keys[stored->counter]) | 1,
        .is_named = stored->traits & TRAIT_IS_NAMED,
    };
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void look_at_rounds(struct scanner *self)
{
    const struct chunk *chunk = &self->walk.chunk;
    const uint64_t *times = chunk->rounds[ROUNDS_TIME];

    self->is_inside = true;
    self->has_priming = false;
    self->longest_step_ns = 0;
    for (size_t i = 0; i < chunk->round_count; i++) {
        self->is_inside &= walk_has_round(&self->walk, i);
        self->has_priming |= chunk->rounds[ROUNDS_IS_PRIMING][i] != 0;
        if (i > 0 && self->longest_step_ns < times[i] - times[i - 1])
            self->longest_step_ns = times[i] - times[i - 1];
    }
}

static struct history_summary describe(const struct scanner *self, struct summary summary)
{
    const struct chunk *chunk = &self->walk.chunk;
    int64_t first_ns = later(chunk->first_ns, self->scan->since_ns);
    int64_t last_ns = earlier(chunk->last_ns, self->scan->until_ns - 1);
    uint64_t step_ns = (uint64_t)last_ns - (uint64_t)first_ns;

    if (summary.count == chunk->round_count && self->longest_step_ns < step_ns)
        step_ns = self->longest_step_ns;
    return (struct history_summary){first_ns,        last_ns,         summary.count, summary.sum,
                                    summary.minimum, summary.maximum, step_ns};
}

static bool wants_values(const struct scanner *self, const struct series *series,
                         const struct chunk_series *stored)
{
    const struct history_scan *scan = self->scan;

    if (!scan->on_values || !scan->on_summary || !scan->wants_summary)
        return scan->on_values != NULL;

    const struct history_summary summary = describe(self, stored->summary);
    return !scan->wants_summary(scan->context, series, &summary);
}

static bool passes_over(void *context, const struct chunk *chunk)
{
    const struct history_scan *scan = ((struct scanner *)context)->scan;

    return scan->wants_chunk && !scan->wants_chunk(scan->context, chunk->first_ns, chunk->last_ns);
}

static void choose(void *context, struct walk *walk)
{
    struct scanner *self = context;
    const struct history_scan *scan = self->scan;
    struct chunk *chunk = &walk->chunk;

    look_at_rounds(self);
    self->keyed_member = NULL;
    for (size_t i = 0; i < chunk->series_count; i++) {
        struct chunk_series *stored = &chunk->series[i];

        if (!chunk_object_of(chunk, stored))
            continue;

        const struct series series = series_of(self, stored);
        stored->is_wanted = (!scan->accepts || scan->accepts(scan->context, &series)) &&
                            stored->summary.count > 0 && (scan->on_values || scan->on_summary);
        stored->wants_values = stored->is_wanted && wants_values(self, &series, stored);
        if (stored->is_wanted && stored->lanes != 0 && (stored->wants_values || !self->is_inside))
            chunk->blocks[stored->block].is_wanted = true;
    }
}

static bool unpack(struct scanner *self, const struct chunk_series *stored)
{
    const struct chunk *chunk = &self->walk.chunk;
    struct sheet *sheet = &self->sheet;
    uint64_t *rounds = sheet->numbers[LANE_ROUND];
    bool has_rounds = stored->lanes & 1U << LANE_ROUND;
    bool is_whole = true;

    sheet->count = stored->count;
    sheet->lanes = stored->lanes;
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        if (stored->lanes >> lane & 1)
            is_whole &=
                column_read(chunk_column(chunk, stored, lane), sheet->numbers[lane], sheet->count);
    }
    for (size_t i = 0; has_rounds && i < sheet->count; i++)
        is_whole &= rounds[i] < chunk->round_count;
    sheet_cook(sheet, NULL, chunk_object_of(chunk, stored)->recipes[stored->counter]);
    return is_whole;
}

/* Keeps the values that are wanted, with their times. */
static struct history_values sift(struct scanner *self)
{
    const struct chunk *chunk = &self->walk.chunk;
    struct sheet *sheet = &self->sheet;
    bool has_rounds = sheet->lanes & 1U << LANE_ROUND;
    bool wants_all = self->is_inside && !self->has_priming;
    size_t count = 0;

    if (wants_all && !has_rounds && !sheet->has_gaps)
        return (struct history_values){(const int64_t *)chunk->rounds[ROUNDS_TIME], sheet->values,
                                       sheet->count};
    for (size_t i = 0; i < sheet->count; i++) {
        size_t round = has_rounds ? (size_t)sheet->numbers[LANE_ROUND][i] : i;
        double value = sheet->values[i];

        self->times_ns[count] = (int64_t)chunk->rounds[ROUNDS_TIME][round];
        sheet->values[count] = value;
        count += !isnan(value) && (wants_all || (walk_has_round(&self->walk, round) &&
                                                 !chunk->rounds[ROUNDS_IS_PRIMING][round]));
    }
    return (struct history_values){self->times_ns, sheet->values, count};
}

static bool give_summary(struct scanner *self, const struct series *series, struct summary summary)
{
    const struct history_summary given = describe(self, summary);

    return self->scan->on_summary(self->scan->context, series, &given);
}

/* False to stop. */
static bool give(struct scanner *self, const struct chunk_series *stored)
{
    const struct series series = series_of(self, stored);
    struct summary summary = {0};

    if (!stored->wants_values && self->is_inside)
        return give_summary(self, &series, stored->summary);
    if (!chunk_can_read(&self->walk.chunk, stored))
        return true;
    if (!unpack(self, stored)) {
        walk_note_damage(&self->walk, "one of its series is");
        return true;
    }

    const struct history_values values = sift(self);
    if (values.count == 0)
        return true;
    if (stored->wants_values)
        return self->scan->on_values(self->scan->context, &series, &values);
    for (size_t i = 0; i < values.count; i++)
        summary_add(&summary, values.values[i]);
    return give_summary(self, &series, summary);
}

/* It also stops once *is_stopped, which `accepts` may set. */
static bool run(struct history *history, const struct history_scan *scan, bool *is_stopped,
                struct error *err)
{
    struct scanner *self = calloc(1, sizeof *self);
    enum walk_step step = WALK_END;

    if (!self)
        return error_no_memory(err);
    self->scan = scan;
    self->walk.setup =
        (struct walk_setup){history, scan->since_ns, scan->until_ns, choose, self, passes_over};
    while (!*is_stopped && (!history->may_go_on || history->may_go_on(history->chunk_context)) &&
           (step = walk_next(&self->walk, err)) == WALK_CHUNK) {
        const struct chunk *chunk = &self->walk.chunk;

        for (size_t i = 0; !*is_stopped && i < chunk->series_count; i++)
            *is_stopped = chunk->series[i].is_wanted && !give(self, &chunk->series[i]);
    }
    walk_release(&self->walk);
    free(self);
    return step != WALK_FAILED;
}

bool history_scan(struct history *history, const struct history_scan *scan, struct error *err)
{
    bool is_stopped = false;

    return run(history, scan, &is_stopped, err);
}

struct lister {
    bool (*visit)(void *context, const struct series *series);
    void *context;
    struct map seen;
    bool is_stopped;
    bool is_full;
};

static bool list_once(void *context, const struct series *series)
{
    struct lister *self = context;

    if (self->is_stopped || map_get(&self->seen, series->serial, NULL))
        return false;
    self->is_full =
        self->seen.count == HISTORY_MAX_LISTED || !map_put(&self->seen, series->serial, 0);
    self->is_stopped = self->is_full || !self->visit(self->context, series);
    return false;
}

bool history_walk_series(struct history *history, int64_t since_ns, int64_t until_ns,
                         bool (*visit)(void *context, const struct series *series), void *context,
                         struct error *err)
{
    struct lister lister = {visit, context};
    const struct history_scan scan = {since_ns, until_ns, list_once, .context = &lister};
    bool is_walked = run(history, &scan, &lister.is_stopped, err);

    map_release(&lister.seen);
    return is_walked &&
           (!lister.is_full || error_set(err, "%s has more than the limit of %d series",
                                         history->name, HISTORY_MAX_LISTED));
}
