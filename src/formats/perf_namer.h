/* The names in a block of Windows performance data, as UTF-8. Start one as `{0}`. It keeps its
 * memory from block to block. */
#pragma once
#include "base/buffer.h"
#include "base/map.h"
#include "formats/perf_block.h"

enum { PERF_STRING_MAX_SIZE = 2048 }; /* bytes of a name in a block; the rest is cut */

/* Adds the string up to its terminator. A code page that the system lacks is read as 1252. */
void perf_string_add(struct buffer *utf8, struct perf_string string);

struct perf_namer {
    /* Private. */
    struct perf_block block;
    struct buffer texts;
    /* Every instance's name, by its object's index and its position: made for the first child. */
    bool has_directory;
    struct map positions;
    struct perf_string *strings;
    size_t string_count;
    size_t string_capacity;
};

struct perf_instance_name {
    struct text name;
    struct text parent; /* empty if it has none, or the block does not hold it */
};

void perf_namer_release(struct perf_namer *namer);
/* Turns to a block that was just opened. */
void perf_namer_begin(struct perf_namer *namer, const struct perf_block *block);
/* Both are valid until the next call of either. The host has no backslashes in front. */
struct text perf_namer_host(struct perf_namer *namer);
struct perf_instance_name perf_namer_name(struct perf_namer *namer,
                                          const struct perf_instance *instance);
