#include "sources/apps/copy.h"

#include "base/array.h"
#include "base/bytes.h"

#include <inttypes.h>
#include <stdlib.h>

/* The shards should be of one moment. A copy that takes longer than this, and a nanosecond a byte,
 * was interrupted, and is taken again. */
enum { PROMPT_NS = 100 * 1000, MAX_TRIES = 3 };

static bool check_count(uint32_t count, uint32_t limit, const char *things, struct error *err)
{
    return (count >= 1 && count <= limit) ||
           error_set(err, "it claims %" PRIu32 " %s, and may have 1 to %" PRIu32, count, things,
                     limit);
}

static bool check_header(const struct segment_header *header, const struct app_file *file,
                         struct error *err)
{
    if (memcmp(header->magic, SEGMENT_MAGIC, sizeof header->magic) != 0)
        return error_set(err, "not a segment of libtacho's");
    if (header->version != SEGMENT_VERSION)
        return error_set(err, "it has version %" PRIu32 ", and this tacho reads version %d",
                         header->version, SEGMENT_VERSION);
    /* A hard link would otherwise show someone's instance twice. */
    if (header->id != file->id)
        return error_set(err, "it was made under another name");
    return check_count(header->counter_count, SEGMENT_MAX_COUNTERS, "counters", err) &&
           check_count(header->table_size, SEGMENT_MAX_TABLE, "bytes of table", err) &&
           check_count(header->shard_count, SEGMENT_MAX_SHARDS, "shards", err) &&
           (file->size >= segment_shard_at(header, header->shard_count) ||
            error_set(err, "it is cut short"));
}

/* NULL, and the cursor fails, if it has no end. */
static const char *take_string(struct cursor *table)
{
    size_t size = text_find(bytes_as_text(bytes_skip(table->bytes, table->at)), '\0');

    return bytes_as_text(cursor_take(table, size + 1)).data;
}

static bool parse_table(struct copy *copy, struct error *err)
{
    struct cursor table = {.bytes = {(const uint8_t *)copy->table, copy->header.table_size}};
    struct declaration *declaration = &copy->declaration;
    struct reason reason;

    declaration->object = take_string(&table);
    declaration->instance = take_string(&table);
    declaration->counters = copy->counters;
    declaration->count = copy->header.counter_count;
    for (size_t i = 0; i < declaration->count; i++) {
        copy->counters[i].kind = cursor_u8(&table);
        copy->counters[i].name = take_string(&table);
        copy->counters[i].help = take_string(&table);
    }
    if (table.failed || cursor_left(&table) > 0)
        return error_set(err, "its table does not hold %zu counters", declaration->count);
    return tacho_declaration_check(declaration, &reason) || error_set(err, "%s", reason.text);
}

/* Most shards never get a thread. Whether more of the file has been written since the last look. */
static bool find_written(struct copy *copy, const struct app_file *file)
{
    size_t size = segment_shard_at(&copy->header, copy->header.shard_count);
    size_t former = copy->written_end;

    while (copy->written_end < size) {
        /* The search runs to the file's end, and that could be made to lie anywhere. */
        uint64_t end = file->size == size ? app_file_written_end(file, copy->written_end) : size;

        if (end <= copy->written_end)
            break;
        copy->written_end = end < size ? (size_t)end : size;
    }
    return copy->written_end > former;
}

static bool fill(struct copy *copy, const struct app_file *file, struct error *err)
{
    const struct segment_header *header = &copy->header;

    copy->table = malloc(header->table_size);
    copy->counters = calloc(header->counter_count, sizeof *copy->counters);
    copy->words = calloc(header->counter_count, SEGMENT_WORDS * sizeof *copy->words);
    if (!copy->table || !copy->counters || !copy->words)
        return error_no_memory(err);
    copy->written_end = segment_shard_at(header, 1);
    return app_file_read(file, sizeof *header, copy->table, header->table_size, err) &&
           parse_table(copy, err);
}

struct copy *copy_new(const struct app_file *file, const struct segment_header *header,
                      struct error *err)
{
    if (!check_header(header, file, err))
        return NULL;

    struct copy *copy = calloc(1, sizeof *copy);
    if (!copy) {
        error_no_memory(err);
        return NULL;
    }
    copy->header = *header;
    if (fill(copy, file, err))
        return copy;
    copy_free(copy);
    return NULL;
}

void copy_free(struct copy *copy)
{
    if (!copy)
        return;
    free(copy->words);
    free(copy->counters);
    free(copy->table);
    free(copy);
}

static void add_up(struct copy *copy, const uint64_t *shard, size_t shard_count)
{
    size_t count = (size_t)copy->header.counter_count * SEGMENT_WORDS;

    memset(copy->words, 0, count * sizeof *copy->words);
    for (size_t s = 0; s < shard_count; s++) {
        for (size_t i = 0; i < count; i++)
            copy->words[i] += shard[i];
        shard += segment_shard_size(&copy->header) / sizeof *shard;
    }
}

static bool sum_written(struct copy *copy, const struct app_file *file, struct shards *scratch,
                        struct error *err)
{
    size_t shard_size = segment_shard_size(&copy->header);
    size_t count =
        (copy->written_end - segment_shard_at(&copy->header, 0) + shard_size - 1) / shard_size;
    size_t size = count * shard_size;

    if (!ARRAY_RESERVE(scratch->words, scratch->capacity, size / sizeof *scratch->words))
        return error_no_memory(err);
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        uint64_t began_ns = tacho_now();

        if (!app_file_read(file, segment_shard_at(&copy->header, 0), scratch->words, size, err))
            return false;
        copy->taken_ns = tacho_now();
        if (copy->taken_ns - began_ns <= PROMPT_NS + size)
            break;
    }
    add_up(copy, scratch->words, count);
    return true;
}

/* The look comes after the copy, so what was left out is known to have been zeros during it. */
bool copy_refresh(struct copy *copy, const struct app_file *file, struct shards *scratch,
                  struct error *err)
{
    do {
        if (!sum_written(copy, file, scratch, err))
            return false;
    } while (find_written(copy, file));
    return true;
}
