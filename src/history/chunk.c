#include "history/chunk.h"

#include "base/array.h"
#include "base/utf8.h"
#include "history/column.h"

#include <stdlib.h>

#define NO_COLUMN UINT32_MAX

/* Some of chunk.block_bytes. */
struct chunk_span {
    uint32_t at;
    uint32_t size;
};

/* The reading of a directory. */
struct parser {
    struct chunk *chunk;
    struct cursor cursor;
    uint32_t latest[LANE_COUNT]; /* the column that each lane last referred to */
};

bool chunk_take_rounds(struct chunk *chunk, struct bytes part)
{
    struct cursor cursor = {.bytes = part};
    uint64_t count = varint_take(&cursor);

    if (count == 0 || count > FORMAT_MAX_ROUNDS)
        return false;
    chunk->round_count = (size_t)count;
    for (size_t i = 0; i < ROUNDS_COLUMN_COUNT; i++) {
        if (!column_read(format_take_bytes(&cursor), chunk->rounds[i], chunk->round_count))
            return false;
    }
    chunk->changes = bytes_skip(part, cursor.at);
    chunk->first_ns = INT64_MAX;
    chunk->last_ns = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t time_ns = (int64_t)chunk->rounds[ROUNDS_TIME][i];

        chunk->first_ns = time_ns < chunk->first_ns ? time_ns : chunk->first_ns;
        chunk->last_ns = time_ns > chunk->last_ns ? time_ns : chunk->last_ns;
    }
    return true;
}

/* Fails the cursor, and gives 0, unless the number is below the limit. */
static uint32_t take_below(struct cursor *cursor, uint64_t limit)
{
    uint64_t number = varint_take(cursor);

    cursor->failed |= number >= limit;
    return cursor->failed ? 0 : (uint32_t)number;
}

static bool begin_block(struct parser *self)
{
    struct chunk *chunk = self->chunk;

    if (PART_FIRST_BLOCK + chunk->block_count >= 1U << FORMAT_PART_BITS ||
        !ARRAY_RESERVE(chunk->blocks, chunk->block_capacity, chunk->block_count + 1))
        return false;
    chunk->blocks[chunk->block_count++] = (struct chunk_block){0};
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        self->latest[lane] = NO_COLUMN;
    return true;
}

static uint32_t take_reference(struct parser *self, enum lane lane)
{
    struct chunk_block *block = &self->chunk->blocks[self->chunk->block_count - 1];
    uint32_t reference = take_below(&self->cursor, REFER_TO_FIRST + block->column_count);

    if (reference == REFER_TO_NEW)
        self->latest[lane] = (uint32_t)block->column_count++;
    else if (reference != REFER_TO_SAME)
        self->latest[lane] = reference - REFER_TO_FIRST;
    self->cursor.failed |= self->latest[lane] == NO_COLUMN;
    return self->latest[lane];
}

static struct summary take_summary(struct cursor *cursor, const struct chunk_series *series)
{
    struct summary summary = {0};

    if (series->traits & TRAIT_HAS_VALUES) {
        summary.count = series->count - take_below(cursor, series->count);
        summary.minimum = summary.maximum = format_take_real(cursor);
        summary.sum = summary.minimum * (double)summary.count;
    }
    if (series->traits & TRAIT_VARIES) {
        summary.maximum = format_take_real(cursor);
        summary.sum = format_take_real(cursor);
    }
    cursor->failed |= !isfinite(summary.minimum) || !isfinite(summary.maximum);
    return summary;
}

static bool take_series(struct parser *self, uint32_t counter)
{
    struct chunk *chunk = self->chunk;
    struct cursor *cursor = &self->cursor;
    uint16_t flags = cursor_u16(cursor);

    if (chunk->series_count == FORMAT_MAX_SERIES ||
        !ARRAY_RESERVE(chunk->series, chunk->series_capacity, chunk->series_count + 1) ||
        (flags & LANES_NEXT_BLOCK && !begin_block(self)))
        return false;

    struct chunk_series *series = &chunk->series[chunk->series_count++];
    *series = (struct chunk_series){.member = (uint32_t)chunk->member_count,
                                    .counter = counter,
                                    .block = (uint32_t)chunk->block_count - 1,
                                    .count = (uint32_t)chunk->round_count,
                                    .lanes = flags % LANES_NEXT_BLOCK,
                                    .traits = (uint8_t)(flags >> 8)};
    if (series->lanes & 1U << LANE_ROUND)
        series->count = take_below(cursor, chunk->round_count + 1);
    series->summary = take_summary(cursor, series);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        if (series->lanes >> lane & 1)
            series->columns[lane] = take_reference(self, lane);
    }
    return series->count > 0 && !cursor->failed;
}

/* Keys and values, each ended by NUL. */
static bool are_labels(struct text labels)
{
    size_t ends = 0;

    for (size_t i = 0; i < labels.size; i++)
        ends += labels.data[i] == '\0';
    return ends % 2 == 0 && (labels.size == 0 || labels.data[labels.size - 1] == '\0') &&
           utf8_is_valid(labels);
}

static bool take_instance(struct cursor *cursor, uint64_t flags, struct instance *instance)
{
    instance->number = (uint32_t)(flags >> INSTANCE_BITS);
    instance->has_parent = flags & INSTANCE_HAS_PARENT;
    instance->is_total = flags & INSTANCE_IS_TOTAL;
    instance->identity = cursor_u64(cursor);
    instance->name = bytes_as_text(format_take_bytes(cursor));
    instance->labels = bytes_as_text(format_take_bytes(cursor));
    return instance->name.size <= FORMAT_MAX_NAME_BYTES && utf8_is_valid(instance->name) &&
           text_find(instance->name, '\0') == instance->name.size && are_labels(instance->labels);
}

static bool take_member(struct parser *self)
{
    struct chunk *chunk = self->chunk;
    struct cursor *cursor = &self->cursor;
    struct chunk_member member = {.object = take_below(cursor, chunk->object_count),
                                  .first_series = chunk->series_count};
    uint64_t flags = varint_take(cursor);

    member.has_instance = flags & INSTANCE_IS_THERE;
    if (member.has_instance && !take_instance(cursor, flags, &member.instance))
        return false;
    for (uint32_t counter; (counter = take_below(cursor, UINT32_MAX)) != 0;) {
        if (!take_series(self, counter - 1))
            return false;
    }
    if (cursor->failed || chunk->member_count == FORMAT_MAX_SERIES ||
        !ARRAY_RESERVE(chunk->members, chunk->member_capacity, chunk->member_count + 1))
        return false;
    member.series_count = chunk->series_count - member.first_series;
    chunk->members[chunk->member_count++] = member;
    return true;
}

bool chunk_take_directory(struct chunk *chunk, struct bytes part)
{
    struct parser self = {chunk, {.bytes = part}};

    chunk->member_count = chunk->series_count = chunk->block_count = chunk->column_count = 0;
    chunk->block_bytes.limit = FORMAT_MAX_PART_BYTES;
    buffer_truncate(&chunk->block_bytes, 0);
    chunk->object_count = take_below(&self.cursor, FORMAT_MAX_OBJECTS + 1);
    if (!begin_block(&self) ||
        !ARRAY_RESERVE(chunk->objects, chunk->object_capacity, chunk->object_count))
        return false;
    for (size_t i = 0; i < chunk->object_count; i++)
        chunk->objects[i] = (struct chunk_object){(int64_t)cursor_u64(&self.cursor)};
    while (cursor_left(&self.cursor) > 0) {
        if (!take_member(&self))
            return false;
    }
    return !self.cursor.failed;
}

bool chunk_fits_objects(const struct chunk *chunk)
{
    for (size_t i = 0; i < chunk->series_count; i++) {
        const struct chunk_series *series = &chunk->series[i];
        const struct object *object = chunk_object_of(chunk, series);

        if (object && (series->counter >= object->schema.counter_count ||
                       chunk->members[series->member].has_instance != object->schema.has_instances))
            return false;
    }
    return true;
}

bool chunk_take_block(struct chunk *chunk, size_t index, struct bytes part)
{
    struct chunk_block *block = &chunk->blocks[index];
    struct cursor cursor = {.bytes = part};
    size_t start = chunk->block_bytes.size;

    if (!ARRAY_RESERVE(chunk->columns, chunk->column_capacity,
                       chunk->column_count + block->column_count))
        return false;
    block->first_column = chunk->column_count;
    for (size_t i = 0; i < block->column_count; i++) {
        size_t size = format_take_bytes(&cursor).size;

        chunk->columns[chunk->column_count++] =
            (struct chunk_span){(uint32_t)(start + cursor.at - size), (uint32_t)size};
    }
    buffer_add(&chunk->block_bytes, bytes_as_text(part));
    block->is_loaded = !cursor.failed && !chunk->block_bytes.failed;
    return block->is_loaded;
}

struct bytes chunk_column(const struct chunk *chunk, const struct chunk_series *series,
                          enum lane lane)
{
    struct chunk_span span =
        chunk->columns[chunk->blocks[series->block].first_column + series->columns[lane]];

    return bytes_head(bytes_skip(bytes_from_text(buffer_text(&chunk->block_bytes)), span.at),
                      span.size);
}

void chunk_release(struct chunk *chunk)
{
    free(chunk->objects);
    free(chunk->members);
    free(chunk->series);
    free(chunk->blocks);
    free(chunk->columns);
    buffer_release(&chunk->block_bytes);
}
