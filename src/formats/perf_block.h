/* Walks a PERF_DATA_BLOCK, the form in which Windows gives performance data; winperf.h has the
 * layout. Nothing is copied or allocated: all that it gives points into the block's bytes.
 *
 * The bytes may be anything. A walk takes time in proportion to their size, and an object is
 * checked whole before it is given, so its counters and instances cannot fail. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum {
    PERF_BLOCK_HEADER_SIZE = 88,
    PERF_BLOCK_MAX_SIZE = 256 << 20, /* for those who fetch blocks */
};

/* A string in the block's own encoding, perhaps with its terminator; see perf_namer.h. */
struct perf_string {
    struct bytes bytes;
    uint32_t code_page; /* 0 for UTF-16 */
    bool is_big_endian;
};

struct perf_block {
    struct perf_string system_name; /* may be empty */
    uint32_t version;               /* 1 on every Windows */
    uint32_t size;                  /* as stated; the bytes may be fewer */
    uint32_t object_count;          /* likewise */
    int64_t time_ns;                /* as well as the block alone can tell; 0 if it cannot */
    uint64_t ticks;
    uint64_t ticks_per_second;
    uint64_t time_100ns;

    /* Private: where the walk is. A copy of the block walks on its own. */
    struct cursor rest;
    uint32_t objects_met;
};

struct perf_object {
    uint32_t name_index;
    uint32_t help_index;
    uint32_t counter_count; /* of definitions: bases too */
    bool has_instances;     /* even if there are none just now */
    bool is_metadata;       /* definitions alone, as a metadata query gives */
    /* How often perf_object_next_instance succeeds: once, with no name, if it has no instances. */
    uint32_t instance_count;
    uint32_t code_page;
    uint64_t ticks;
    uint64_t ticks_per_second;

    /* Private: where the two walks are. A copy of the object walks on its own. */
    struct cursor definitions;
    struct cursor instances;
};

/* Where a number lies among an instance's values. */
struct perf_field {
    uint32_t offset;
    uint32_t size; /* 4 or 8; 0 if there is no such number */
};

struct perf_counter {
    uint32_t name_index;
    uint32_t help_index;
    uint32_t type;
    struct perf_field value;
    struct perf_field next; /* of the next definition: the base, for a type that takes one */
};

struct perf_instance {
    struct perf_string name;
    uint32_t parent_object; /* its name index, or 0 */
    uint32_t parent_position;
    struct cursor values;
};

/* Whether the bytes start with a block's signature. */
bool perf_block_is_at(struct bytes bytes);
/* Reads the header, for which PERF_BLOCK_HEADER_SIZE bytes are enough. A block that is cut short
 * opens, and gives the objects that are whole. */
bool perf_block_open(struct perf_block *block, struct bytes bytes, struct error *err);

enum perf_step {
    PERF_STEP_OBJECT,
    /* err says how. Only the object's name_index is set, and is 0 if unknown. The walk goes on. */
    PERF_STEP_DAMAGED,
    PERF_STEP_END,
};

enum perf_step perf_block_next(struct perf_block *block, struct perf_object *object,
                               struct error *err);

bool perf_object_next_counter(struct perf_object *object, struct perf_counter *counter);
bool perf_object_next_instance(struct perf_object *object, struct perf_instance *instance);

/* 0 for a field of no size. */
static inline uint64_t perf_instance_value(const struct perf_instance *instance,
                                           struct perf_field field)
{
    if (field.size == 8)
        return cursor_u64_at(&instance->values, field.offset);
    return field.size == 4 ? cursor_u32_at(&instance->values, field.offset) : 0;
}
