#include "history/walk.h"

#include "base/calendar.h"

#include <inttypes.h>

/* How a read of something went. Only a chunk is skipped: for its damage, or as not wanted. */
enum result { RESULT_WHOLE, RESULT_NONE, RESULT_DAMAGED, RESULT_SKIPPED, RESULT_FAILED };

static enum result ask(struct walk *walk, const char *statement, struct parameters parameters,
                       struct answer *answer, struct error *err)
{
    if (database_ask(&walk->setup.history->database, statement, parameters, answer, err))
        return answer->is_there ? RESULT_WHOLE : RESULT_NONE;
    return history_has_met_damage(walk->setup.history) ? RESULT_DAMAGED : RESULT_FAILED;
}

/* The table of chunks is only an index: the parts say all that it does. */
static void distrust_index(struct walk *walk)
{
    walk->distrusts_index = true;
    walk->end_number = FORMAT_MAX_ROUND_NUMBER;
}

static void note_broken_index(struct walk *walk)
{
    if (!walk->setup.history->is_cut)
        history_note_damage(walk->setup.history, "the list of chunks is damaged");
    distrust_index(walk);
}

static enum result find_end(struct walk *walk, struct error *err)
{
    struct answer end = {0};
    enum result result = ask(walk,
                             "SELECT (SELECT max(id) FROM chunks), (SELECT max(id) FROM parts), "
                             "(SELECT id + rounds FROM chunks ORDER BY id DESC)",
                             (struct parameters){0}, &end, err);

    walk->end_number = end.numbers[2];
    if (result == RESULT_DAMAGED || end.numbers[0] != end.numbers[1] >> FORMAT_PART_BITS ||
        end.numbers[2] > FORMAT_MAX_ROUND_NUMBER || end.numbers[2] < end.numbers[0])
        note_broken_index(walk);
    return result == RESULT_FAILED ? result : RESULT_WHOLE;
}

/* Feels its way past pages that are damaged, in growing steps. */
static enum result find_by_parts(struct walk *walk, int64_t *id, struct error *err)
{
    enum { MAX_STEP = 4000 };
    int64_t number = walk->next_number;
    enum result result = RESULT_DAMAGED;
    struct answer part = {0};

    for (int step = 1; result == RESULT_DAMAGED && step < MAX_STEP; number += step++) {
        result = ask(walk, "SELECT id FROM parts WHERE id >= ?1 ORDER BY id",
                     (struct parameters){{format_part_id(number, 0)}}, &part, err);
        *id = part.numbers[0] >> FORMAT_PART_BITS;
        if (result == RESULT_WHOLE && (*id < number || *id >= FORMAT_MAX_ROUND_NUMBER))
            result = RESULT_DAMAGED;
        if (result == RESULT_DAMAGED && step == 1)
            history_note_damage(walk->setup.history, "the file is damaged after round %" PRId64,
                                number);
    }
    return result == RESULT_DAMAGED ? RESULT_NONE : result;
}

static enum result find_chunk(struct walk *walk, int64_t *id, struct error *err)
{
    const struct parameters wanted = {{walk->next_number, walk->next_number - FORMAT_MAX_ROUNDS,
                                       walk->setup.since_ns, walk->setup.until_ns}};
    struct answer chunk = {0};

    if (!walk->distrusts_index) {
        enum result result = ask(walk,
                                 "SELECT id FROM chunks WHERE id > ?2 AND id + rounds > ?1 AND "
                                 "last_ns >= ?3 AND first_ns < ?4 ORDER BY id",
                                 wanted, &chunk, err);

        *id = chunk.numbers[0];
        if (result != RESULT_DAMAGED && *id >= 0 && *id < FORMAT_MAX_ROUND_NUMBER)
            return result;
        note_broken_index(walk);
    }
    return find_by_parts(walk, id, err);
}

static enum result read_part(struct walk *walk, int64_t id, struct buffer *buffer,
                             struct bytes *bytes, struct error *err)
{
    struct sealer *sealer = &walk->setup.history->sealer;
    struct answer part = {&sealer->row};
    enum result result =
        ask(walk, "SELECT bytes FROM parts WHERE id = ?1", (struct parameters){{id}}, &part, err);

    buffer->limit = FORMAT_MAX_PART_BYTES;
    if (result != RESULT_FAILED)
        result =
            result == RESULT_WHOLE && sealer_unseal(sealer, id, buffer) ? result : RESULT_DAMAGED;
    *bytes = bytes_from_text(buffer_text(buffer));
    return result;
}

static enum result read_directory(struct walk *walk, int64_t id, struct error *err)
{
    struct chunk *chunk = &walk->chunk;
    struct bytes bytes;
    enum result result =
        read_part(walk, format_part_id(id, PART_DIRECTORY), &walk->directory_part, &bytes, err);

    if (result != RESULT_WHOLE)
        return result;
    if (!chunk_take_directory(chunk, bytes))
        return RESULT_DAMAGED;
    for (size_t i = 0; i < chunk->object_count; i++) {
        if (!history_find_object(walk->setup.history, chunk->objects[i].id,
                                 &chunk->objects[i].object, err))
            return RESULT_FAILED;
    }
    return chunk_fits_objects(chunk) ? RESULT_WHOLE : RESULT_DAMAGED;
}

static enum result read_blocks(struct walk *walk, int64_t id, struct error *err)
{
    bool is_whole = true;

    for (size_t i = 0; i < walk->chunk.block_count; i++) {
        struct bytes bytes;

        if (!walk->chunk.blocks[i].is_wanted)
            continue;

        enum result result = read_part(walk, format_part_id(id, PART_FIRST_BLOCK + i),
                                       &walk->block_part, &bytes, err);
        if (result == RESULT_FAILED)
            return result;
        is_whole &= result == RESULT_WHOLE && chunk_take_block(&walk->chunk, i, bytes);
    }
    if (!is_whole)
        walk_note_damage(walk, "some of its series are");
    return RESULT_WHOLE;
}

static enum result read_chunk(struct walk *walk, int64_t id, struct error *err)
{
    struct chunk *chunk = &walk->chunk;
    struct bytes bytes;
    enum result result =
        read_part(walk, format_part_id(id, PART_ROUNDS), &walk->rounds_part, &bytes, err);

    if (result == RESULT_FAILED)
        return result;
    if (result != RESULT_WHOLE || !chunk_take_rounds(chunk, bytes) ||
        id + (int64_t)chunk->round_count <= walk->next_number) {
        /* If the index is right after all, the parts lead here again. */
        if (walk->distrusts_index)
            walk->next_number = id + 1;
        if (id != walk->damaged_id - 1)
            history_note_damage(
                walk->setup.history,
                "the chunk that begins with round %" PRId64 " is damaged, and is lost", id + 1);
        walk->damaged_id = id + 1;
        distrust_index(walk);
        return RESULT_SKIPPED;
    }

    int64_t end = id + (int64_t)chunk->round_count;
    walk->first_round = walk->next_number > id ? (size_t)(walk->next_number - id) : 0;
    walk->end_round = (size_t)((end < walk->end_number ? end : walk->end_number) - id);
    walk->next_number = end;
    if (chunk->last_ns < walk->setup.since_ns || chunk->first_ns >= walk->setup.until_ns ||
        (walk->setup.passes_over && walk->setup.passes_over(walk->setup.context, chunk)))
        return RESULT_SKIPPED;
    if ((result = read_directory(walk, id, err)) == RESULT_DAMAGED) {
        walk_note_damage(walk, "all of it is");
        return RESULT_SKIPPED;
    }
    if (result != RESULT_WHOLE)
        return result;
    walk->setup.choose(walk->setup.context, walk);
    return read_blocks(walk, id, err);
}

static enum result read_next(struct walk *walk, struct error *err)
{
    enum result result = walk->end_number == 0 ? find_end(walk, err) : RESULT_WHOLE;
    int64_t id = 0;

    if (result == RESULT_WHOLE)
        result = walk->next_number < walk->end_number ? find_chunk(walk, &id, err) : RESULT_NONE;
    if (result != RESULT_WHOLE)
        return result;
    return id < walk->end_number ? read_chunk(walk, id, err) : RESULT_NONE;
}

enum walk_step walk_next(struct walk *walk, struct error *err)
{
    struct database *database = &walk->setup.history->database;
    enum result result = RESULT_SKIPPED;

    while (result == RESULT_SKIPPED) {
        result = database_run(database, "BEGIN", err) ? read_next(walk, err) : RESULT_FAILED;
        database_roll_back(database);
    }
    if (result != RESULT_FAILED)
        return result == RESULT_WHOLE ? WALK_CHUNK : WALK_END;
    error_prefix(err, "cannot read %s", walk->setup.history->name);
    return WALK_FAILED;
}

void walk_release(struct walk *walk)
{
    chunk_release(&walk->chunk);
    buffer_release(&walk->rounds_part);
    buffer_release(&walk->directory_part);
    buffer_release(&walk->block_part);
}

void walk_note_damage(const struct walk *walk, const char *what)
{
    history_note_damage(walk->setup.history, "the chunk from %s to %s is damaged, and %s lost",
                        calendar_rfc3339(walk->chunk.first_ns).string,
                        calendar_rfc3339(walk->chunk.last_ns).string, what);
}
