/* Goes through a recording's chunks in the order in which they were written. Each is read in a
 * short transaction of its own, so a slow reader holds nothing up. Chunks may be joined meanwhile;
 * rounds keep their numbers, so none is missed or given twice. */
#pragma once
#include "history/chunk.h"
#include "history/reader.h"

struct walk;

struct walk_setup {
    struct history *history;
    int64_t since_ns;
    int64_t until_ns;
    /* Marks the series, and the blocks, that are wanted of walk.chunk. */
    void (*choose)(void *context, struct walk *walk);
    void *context;
    /* May be NULL. Asked when only the chunk's rounds have been read. */
    bool (*passes_over)(void *context, const struct chunk *chunk);
};

struct walk {
    struct walk_setup setup;
    struct chunk chunk;
    size_t first_round; /* of the chunk: those from here to before the end are still to be given */
    size_t end_round;

    /* Private. */
    int64_t next_number;
    int64_t end_number; /* 0 before the first chunk */
    bool distrusts_index;
    int64_t damaged_id; /* 1 more than that of the last chunk without rounds, or 0 */
    struct buffer rounds_part;
    struct buffer directory_part;
    struct buffer block_part;
};

enum walk_step { WALK_CHUNK, WALK_END, WALK_FAILED };

/* Start with a walk that is all zeros but for its setup. Damage is noted, and skipped. */
enum walk_step walk_next(struct walk *walk, struct error *err);
void walk_release(struct walk *walk);

/* Notes damage in the chunk: `what` is lost. */
void walk_note_damage(const struct walk *walk, const char *what);

/* Whether a round of the chunk is to be given. */
static inline bool walk_has_round(const struct walk *walk, size_t round)
{
    int64_t time_ns = (int64_t)walk->chunk.rounds[ROUNDS_TIME][round];

    return round >= walk->first_round && round < walk->end_round &&
           time_ns >= walk->setup.since_ns && time_ns < walk->setup.until_ns;
}
