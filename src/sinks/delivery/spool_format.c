#include "sinks/delivery/spool_format.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC TEXT_OF("TACHOSPL")
/* Far from overflow, whatever is added to it. */
#define MAX_POSITION (UINT64_C(1) << 62)

enum { CHECKSUM_BYTES = 8, HEX_DIGITS = 16 };

struct spool_name spool_format_name(uint64_t key, uint64_t position)
{
    struct spool_name name;

    snprintf(name.string, sizeof name.string, "%016" PRIx64 "-%016" PRIx64 ".spool", key, position);
    return name;
}

bool spool_parse_name(const char *name, uint64_t *key, uint64_t *position)
{
    if (strlen(name) != sizeof(struct spool_name) - 1)
        return false;
    *key = strtoull(name, NULL, 16);
    *position = strtoull(name + HEX_DIGITS + 1, NULL, 16);
    return *position < MAX_POSITION && strcmp(name, spool_format_name(*key, *position).string) == 0;
}

static void store(char *to, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = (char)(number >> 8 * i & 0xFF);
}

static void add_number(struct buffer *file, uint64_t number, size_t size)
{
    char bytes[sizeof number];

    store(bytes, number, size);
    buffer_add(file, (struct text){bytes, size});
}

/* Fills in the checksum at `start`, of all that follows it. */
static void seal(struct buffer *file, size_t start)
{
    if (!file->failed)
        store(file->data + start, hash_text(text_skip(buffer_text(file), start + CHECKSUM_BYTES)),
              CHECKSUM_BYTES);
}

/* Whether the cursor has just read a checksum at `start`, and all that it covers. */
static bool is_sealed(const struct cursor *cursor, size_t start, uint64_t checksum)
{
    struct bytes covered =
        bytes_skip(bytes_head(cursor->bytes, cursor->at), start + CHECKSUM_BYTES);

    return !cursor->failed && hash_text(bytes_as_text(covered)) == checksum;
}

void spool_add_header(struct buffer *file, uint64_t delivered)
{
    buffer_add(file, MAGIC);
    add_number(file, SPOOL_VERSION, 4);
    add_number(file, 0, 4);

    size_t start = file->size;
    add_number(file, 0, CHECKSUM_BYTES);
    add_number(file, delivered, 8);
    seal(file, start);
}

struct spool_header spool_parse_header(struct bytes file)
{
    struct cursor cursor = {.bytes = file};

    if (!bytes_start_with(cursor_take(&cursor, MAGIC.size), MAGIC))
        return (struct spool_header){0};

    uint32_t version = cursor_u32(&cursor);
    cursor_skip(&cursor, 4);

    size_t start = cursor.at;
    uint64_t checksum = cursor_u64(&cursor);
    uint64_t delivered = cursor_u64(&cursor);
    return (struct spool_header){version, is_sealed(&cursor, start, checksum) ? delivered : 0};
}

void spool_add_record(struct buffer *file, struct spool_record record)
{
    size_t start = file->size;

    add_number(file, 0, CHECKSUM_BYTES);
    add_number(file, record.position, 8);
    add_number(file, record.values, 4);
    add_number(file, record.batch.size, 4);
    buffer_add(file, record.batch);
    seal(file, start);
}

bool spool_next_record(struct cursor *file, uint64_t from, uint64_t to, struct spool_record *record)
{
    /* Few bytes that are no record pass for a position in the range, so the search for the next
     * one seldom gets as far as a checksum. */
    for (; cursor_left(file) >= SPOOL_RECORD_OVERHEAD; file->at++) {
        struct cursor trial = *file;
        uint64_t checksum = cursor_u64(&trial);

        record->position = cursor_u64(&trial);
        record->values = cursor_u32(&trial);
        record->batch = bytes_as_text(cursor_take(&trial, cursor_u32(&trial)));
        if (record->position >= from && record->position < to && record->values > 0 &&
            record->values <= to - record->position && record->batch.size > 0 &&
            is_sealed(&trial, file->at, checksum)) {
            *file = trial;
            return true;
        }
    }
    return false;
}
