/* The file in which an instance is published, for those who write it and those who read it.
 * docs/segment-format.md is its definition. It is no part of libtacho's interface.
 *
 *     header | table | padding | shard 0 | shard 1 | ...
 *
 * A shard has two 64-bit words for each counter. A reader adds up each word over the shards. */
#pragma once
#include "tacho.h"

#include <assert.h>
#include <stdbool.h>

#define SEGMENT_MAGIC "TACHOAPP"
/* A file's name is these around its id, as 16 hexadecimal digits in lower case. */
#define SEGMENT_PREFIX "tacho-"
#define SEGMENT_SUFFIX ".app"
/* The byte on which a live segment has a write lock. It lies past the end of any. */
#define SEGMENT_LOCK_AT 0x40000000

enum {
    SEGMENT_VERSION = 1,
    SEGMENT_NAME_SIZE = sizeof SEGMENT_PREFIX - 1 + 16 + sizeof SEGMENT_SUFFIX,
    /* An empty file without a lock is about to get one, unless it is as old as this. */
    SEGMENT_BIRTH_S = 60,

    SEGMENT_MAX_COUNTERS = 256,
    SEGMENT_MAX_NAME = 127, /* bytes */
    SEGMENT_MAX_HELP = 1023,
    SEGMENT_MAX_TABLE = 2 * (SEGMENT_MAX_NAME + 1) +
                        SEGMENT_MAX_COUNTERS * (1 + SEGMENT_MAX_NAME + 1 + SEGMENT_MAX_HELP + 1),
    SEGMENT_MAX_SHARDS = 128,

    SEGMENT_WORDS = 2,       /* of a counter, in a shard */
    SEGMENT_ALIGNMENT = 128, /* of a shard: processors fetch cache lines in pairs */

    /* Two numbers that must agree share a word, since a reader cannot make a writer wait. An
     * observation adds (value << SEGMENT_COUNT_BITS) + 1 to the first word and 1 to the second. */
    SEGMENT_COUNT_BITS = 12,
    /* Work that ends adds (microseconds << SEGMENT_WORK_BITS) - 1 to the first word, and work that
     * begins takes that away. */
    SEGMENT_WORK_BITS = 20,
};

/* In the machine's byte order. The table follows it: the object's name and the instance's, then for
 * each counter its kind as a byte, its name and its help. Each text ends in NUL. */
struct segment_header {
    char magic[8]; /* written last */
    uint32_t version;
    uint32_t pid; /* for people: it says nothing of whether the segment is live */
    uint64_t id;
    uint64_t opened_ns; /* by tacho_now */
    uint32_t counter_count;
    uint32_t table_size;
    uint32_t shard_count;
    uint32_t reserved;
};

static_assert(sizeof(struct segment_header) == 48, "the same for 32- and 64-bit programs");

void tacho_segment_name(uint64_t id, char name[SEGMENT_NAME_SIZE]);
/* False if it is no segment's name. */
bool tacho_segment_id(const char *name, uint64_t *id);

/* These three want a header that is within the limits. */

static inline size_t segment_align(size_t size)
{
    return (size + SEGMENT_ALIGNMENT - 1) / SEGMENT_ALIGNMENT * SEGMENT_ALIGNMENT;
}

static inline size_t segment_shard_size(const struct segment_header *header)
{
    return segment_align(sizeof(uint64_t) * SEGMENT_WORDS * header->counter_count);
}

/* Where a shard begins. The one after the last begins at the end of the file. */
static inline size_t segment_shard_at(const struct segment_header *header, size_t shard)
{
    return segment_align(sizeof *header + header->table_size) + shard * segment_shard_size(header);
}
