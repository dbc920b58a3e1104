/* A chunk as it is read. Its bytes may be anything: what is given out here has been checked.
 * It keeps its memory from one chunk to the next. */
#pragma once
#include "history/object.h"

/* An instance under one name, or an object without instances. */
struct chunk_member {
    uint32_t object; /* its index */
    bool has_instance;
    struct instance instance;
    size_t first_series;
    size_t series_count;
};

struct chunk_series {
    uint32_t member; /* its index */
    uint32_t counter;
    uint32_t block;
    uint32_t count; /* of samples: at least 1, and at most the chunk's rounds */
    uint32_t columns[LANE_COUNT];
    uint8_t lanes;
    uint8_t traits;
    bool is_wanted; /* these two are for whoever reads the chunk */
    bool wants_values;
    struct summary summary;
};

struct chunk_object {
    int64_t id;
    const struct object *object; /* NULL if it is lost */
};

struct chunk_block {
    bool is_wanted;
    bool is_loaded;
    size_t first_column;
    size_t column_count;
};

struct chunk {
    size_t round_count;
    uint64_t rounds[ROUNDS_COLUMN_COUNT][FORMAT_MAX_ROUNDS];
    struct bytes changes; /* in the order of the members; not checked */
    int64_t first_ns;     /* the earliest time, and the latest */
    int64_t last_ns;
    struct chunk_object *objects;
    size_t object_count;
    struct chunk_member *members;
    size_t member_count;
    struct chunk_series *series;
    size_t series_count;
    struct chunk_block *blocks;
    size_t block_count;

    /* Private. */
    size_t object_capacity;
    size_t member_capacity;
    size_t series_capacity;
    size_t block_capacity;
    struct chunk_span *columns;
    size_t column_count;
    size_t column_capacity;
    struct buffer block_bytes;
};

/* Start it as `{0}`, and give it its parts in this order. The first two are borrowed, and blocks
 * are copied. Each gives false if the bytes are wrong, or memory runs out. */
bool chunk_take_rounds(struct chunk *chunk, struct bytes part);
bool chunk_take_directory(struct chunk *chunk, struct bytes part);
/* Whether its series agree with its objects, once the caller has filled those in. */
bool chunk_fits_objects(const struct chunk *chunk);
bool chunk_take_block(struct chunk *chunk, size_t index, struct bytes part);
void chunk_release(struct chunk *chunk);

static inline const struct object *chunk_object_of(const struct chunk *chunk,
                                                   const struct chunk_series *series)
{
    return chunk->objects[chunk->members[series->member].object].object;
}

/* Whether all its columns are at hand. */
static inline bool chunk_can_read(const struct chunk *chunk, const struct chunk_series *series)
{
    return series->lanes == 0 || chunk->blocks[series->block].is_loaded;
}

/* For a lane that the series has, if it can be read. */
struct bytes chunk_column(const struct chunk *chunk, const struct chunk_series *series,
                          enum lane lane);
