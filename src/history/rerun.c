#include "history/rerun.h"

#include "base/array.h"
#include "history/column.h"
#include "history/walk.h"

#include <stdlib.h>

/* A series that is being read. */
struct track {
    uint32_t left;         /* samples */
    uint32_t first_reader; /* one for each lane that it has */
    uint64_t next_round;
    struct totals totals; /* of the sample before */
};

/* An object of the chunk, in this round. */
struct stage {
    bool is_begun;
    struct frame *frame; /* NULL if it is not wanted */
};

struct rerun {
    struct walk walk;
    struct reading *reading; /* during a call */

    /* Of the chunk. */
    size_t round; /* the next */
    struct cursor changes;
    uint32_t *successors; /* by member's number; 0 stands for both ends of a round */
    size_t successor_capacity;
    struct stage *stages;
    size_t stage_capacity;
    struct track *tracks; /* one a series */
    size_t track_capacity;
    struct column_reader *readers;
    size_t reader_capacity;
    bool is_damaged;
};

static bool set_host(struct rerun *self, const struct object *object)
{
    struct error err;

    if (reading_set_host(self->reading, text_from(object->host), &err))
        return true;
    reading_problem(self->reading, &err, "%s", self->walk.setup.history->name);
    return false;
}

static void choose(void *context, struct walk *walk)
{
    struct rerun *self = context;
    struct chunk *chunk = &walk->chunk;

    for (size_t i = 0; i < chunk->member_count; i++) {
        const struct chunk_member *member = &chunk->members[i];
        const struct object *object = chunk->objects[member->object].object;
        const bool *wanted =
            object && set_host(self, object)
                ? reading_wants_ahead(self->reading, &object->schema, member->instance.name)
                : NULL;

        for (size_t k = 0; wanted && k < member->series_count; k++) {
            struct chunk_series *series = &chunk->series[member->first_series + k];

            series->is_wanted = wanted[series->counter];
            chunk->blocks[series->block].is_wanted |= series->is_wanted && series->lanes != 0;
        }
    }
}

struct rerun *rerun_new(struct history *history, int64_t since_ns, int64_t until_ns)
{
    struct rerun *rerun = calloc(1, sizeof *rerun);

    if (rerun)
        rerun->walk.setup = (struct walk_setup){history, since_ns, until_ns, choose, rerun};
    return rerun;
}

void rerun_free(struct rerun *rerun)
{
    if (!rerun)
        return;
    walk_release(&rerun->walk);
    free(rerun->successors);
    free(rerun->stages);
    free(rerun->tracks);
    free(rerun->readers);
    free(rerun);
}

static bool begin_chunk(struct rerun *self)
{
    const struct chunk *chunk = &self->walk.chunk;
    uint32_t reader_count = 0;

    if (!ARRAY_RESERVE(self->successors, self->successor_capacity, chunk->member_count + 1) ||
        !ARRAY_RESERVE(self->stages, self->stage_capacity, chunk->object_count) ||
        !ARRAY_RESERVE(self->tracks, self->track_capacity, chunk->series_count))
        return false;
    for (uint32_t i = 0; i <= chunk->member_count; i++)
        self->successors[i] = i + 1;
    for (size_t i = 0; i < chunk->series_count; i++) {
        const struct chunk_series *series = &chunk->series[i];
        struct track *track = &self->tracks[i];

        *track = (struct track){0};
        if (!series->is_wanted || !chunk_can_read(chunk, series))
            continue;
        if (!ARRAY_RESERVE(self->readers, self->reader_capacity, reader_count + LANE_COUNT))
            return false;
        *track = (struct track){series->count, reader_count};
        for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
            if (series->lanes >> lane & 1)
                self->readers[reader_count++] = column_begin(chunk_column(chunk, series, lane));
        }
        if (series->lanes & 1U << LANE_ROUND)
            track->next_round = column_next(&self->readers[track->first_reader]);
    }
    self->changes = (struct cursor){.bytes = chunk->changes};
    self->round = 0;
    self->is_damaged = false;
    return true;
}

/* Moves the track on by a sample. */
static struct cell take_sample(struct rerun *self, size_t index, struct recipe recipe,
                               struct cooked *cooked)
{
    const struct chunk_series *series = &self->walk.chunk.series[index];
    struct track *track = &self->tracks[index];
    struct column_reader *reader = &self->readers[track->first_reader];
    const struct point before = {
        {[LANE_VALUE] = track->totals.value, [LANE_SECOND] = track->totals.second}};
    bool is_first = track->left-- == series->count;
    struct point point = {0};

    for (unsigned lane = 0, lanes = series->lanes; lanes != 0; lane++, lanes >>= 1) {
        if (lanes & 1 && (lane != LANE_ROUND || track->left > 0))
            point.lanes[lane] = column_next(reader);
        if (lanes & 1)
            self->is_damaged |= reader++->cursor.failed;
    }
    track->next_round =
        series->lanes & 1U << LANE_ROUND ? point.lanes[LANE_ROUND] : self->round + 1;
    track->totals = point_totals(&point);
    *cooked =
        (struct cooked){point_value(&point, is_first ? NULL : &before, recipe), track->totals.value,
                        track->totals.second, UINT32_C(1) << (series->traits & TRAIT_INTERVAL),
                        series->traits & TRAIT_IS_NAMED};
    return point_cell(&point);
}

static struct frame *frame_for(struct rerun *self, uint32_t index)
{
    const struct object *object = self->walk.chunk.objects[index].object;
    struct stage *stage = &self->stages[index];

    if (!stage->is_begun && object && set_host(self, object))
        stage->frame = reading_frame(self->reading, &object->schema);
    stage->is_begun = true;
    return stage->frame;
}

/* Instances that nothing selects get a row too, so that a path that misses can be told of them. */
static void play_member(struct rerun *self, const struct chunk_member *member, bool is_given)
{
    const struct chunk *chunk = &self->walk.chunk;
    struct frame *frame = is_given ? frame_for(self, member->object) : NULL;
    size_t row = frame ? frame_restore_row(frame, member->instance) : FRAME_NO_ROW;
    struct cell *cells = frame ? frame_edit_cells(frame, row) : NULL;
    struct cooked *dishes = frame ? frame_cooked(frame, row) : NULL;

    for (size_t i = member->first_series; i < member->first_series + member->series_count; i++) {
        uint32_t counter = chunk->series[i].counter;
        struct cooked cooked;

        if (self->tracks[i].left == 0 || self->tracks[i].next_round != self->round)
            continue;

        struct cell cell =
            take_sample(self, i, chunk->objects[member->object].object->recipes[counter], &cooked);
        if (cells && !self->is_damaged) {
            cells[counter] = cell;
            dishes[counter] = cooked;
        }
    }
}

static void take_changes(struct rerun *self)
{
    const struct chunk *chunk = &self->walk.chunk;

    for (uint64_t i = 0; i < chunk->rounds[ROUNDS_CHANGES][self->round] && !self->is_damaged; i++) {
        uint64_t from = varint_take(&self->changes);
        uint64_t to = varint_take(&self->changes);

        self->is_damaged |=
            self->changes.failed || from > chunk->member_count || to > chunk->member_count;
        if (!self->is_damaged)
            self->successors[from] = (uint32_t)to;
    }
}

/* False if it was passed over. */
static bool play_round(struct rerun *self)
{
    const struct chunk *chunk = &self->walk.chunk;
    bool is_given = walk_has_round(&self->walk, self->round);
    size_t count = 0;

    reading_set_time(self->reading, (int64_t)chunk->rounds[ROUNDS_TIME][self->round]);
    reading_set_recorded(self->reading,
                         (struct recorded){(uint32_t)chunk->rounds[ROUNDS_DUE][self->round],
                                           chunk->rounds[ROUNDS_IS_PRIMING][self->round] != 0});
    for (size_t i = 0; i < chunk->object_count; i++)
        self->stages[i] = (struct stage){0};
    take_changes(self);
    for (uint32_t at = self->successors[0]; at != 0 && !self->is_damaged;
         at = self->successors[at]) {
        if (at > chunk->member_count || ++count > chunk->member_count) {
            self->is_damaged = true;
            break;
        }
        play_member(self, &chunk->members[at - 1], is_given);
    }
    self->round++;
    if (self->is_damaged) {
        walk_note_damage(&self->walk, "the rest of it is");
        self->round = FORMAT_MAX_ROUNDS;
    }
    return is_given;
}

enum rerun_step rerun_next(struct rerun *rerun, struct reading *reading, struct error *err)
{
    rerun->reading = reading;
    do {
        if (rerun->round < rerun->walk.end_round)
            continue;

        enum walk_step step = walk_next(&rerun->walk, err);
        if (step != WALK_CHUNK)
            return step == WALK_END ? RERUN_END : RERUN_FAILED;
        if (!begin_chunk(rerun)) {
            error_no_memory(err);
            return RERUN_FAILED;
        }
    } while (!play_round(rerun));
    return RERUN_ROUND;
}
