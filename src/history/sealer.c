#include "history/sealer.h"

#include "history/format.h"

#define CHECKSUM_FACTOR UINT64_C(0x9E3779B97F4A7C15)

enum { WORD_SIZE = 8, NOT_DEFLATED = 0, MIN_DEFLATED_BYTES = 200, MAX_DEFLATE_RATIO = 1032 };

bool sealer_open(struct sealer *sealer, struct error *err)
{
    sealer->row.limit = FORMAT_MAX_PART_BYTES;
    sealer->is_open = sealer->is_open || zlib_library_open(&sealer->zlib, err);
    return sealer->is_open;
}

void sealer_close(struct sealer *sealer)
{
    if (sealer->is_open)
        zlib_library_close(&sealer->zlib);
    sealer->is_open = false;
    buffer_release(&sealer->row);
}

static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * CHECKSUM_FACTOR;
    return sum ^ sum >> 32;
}

static uint64_t checksum(struct bytes bytes, int64_t id)
{
    uint64_t sum = mix(mix(CHECKSUM_FACTOR, (uint64_t)id), bytes.size);
    uint8_t last[WORD_SIZE] = {0};
    size_t at = 0;

    for (; bytes.size - at >= WORD_SIZE; at += WORD_SIZE)
        sum = mix(sum, bytes_load_u64(bytes.data + at, false));
    if (at < bytes.size)
        memcpy(last, bytes.data + at, bytes.size - at);
    return mix(sum, bytes_load_u64(last, false));
}

/* False unless it saves an eighth, which is worth a reader's time. */
static bool add_deflated(struct sealer *sealer, struct text content)
{
    uLongf size = (uLongf)(content.size - content.size / 8);

    varint_add(&sealer->row, content.size);

    char *room = buffer_reserve(&sealer->row, size);
    if (!room || sealer->zlib.compress((Bytef *)room, &size, (const Bytef *)content.data,
                                       (uLong)content.size, Z_BEST_SPEED) != Z_OK)
        return false;
    sealer->row.size += size;
    return true;
}

bool sealer_seal(struct sealer *sealer, int64_t id, struct text content, bool may_deflate)
{
    struct buffer *row = &sealer->row;

    buffer_truncate(row, 0);
    if (!may_deflate || content.size < MIN_DEFLATED_BYTES || !add_deflated(sealer, content)) {
        buffer_truncate(row, 0);
        varint_add(row, NOT_DEFLATED);
        buffer_add(row, content);
    }
    format_add_u64(row, checksum(bytes_from_text(buffer_text(row)), id));
    return !row->failed;
}

static bool add_inflated(struct sealer *sealer, struct bytes deflated, uint64_t size,
                         struct buffer *content)
{
    bool is_possible = size <= content->limit && size / MAX_DEFLATE_RATIO <= deflated.size;
    char *room = is_possible ? buffer_reserve(content, (size_t)size) : NULL;
    uLongf got = (uLongf)size;

    if (!room ||
        sealer->zlib.uncompress((Bytef *)room, &got, deflated.data, (uLong)deflated.size) != Z_OK)
        return false;
    content->size = got;
    return got == size;
}

bool sealer_unseal(struct sealer *sealer, int64_t id, struct buffer *content)
{
    struct bytes row = bytes_from_text(buffer_text(&sealer->row));

    buffer_truncate(content, 0);
    if (row.size <= WORD_SIZE)
        return false;
    row.size -= WORD_SIZE;
    if (bytes_load_u64(row.data + row.size, false) != checksum(row, id))
        return false;

    struct cursor cursor = {.bytes = row};
    uint64_t size = varint_take(&cursor);
    if (size != NOT_DEFLATED)
        return add_inflated(sealer, bytes_skip(row, cursor.at), size, content);
    buffer_add(content, bytes_as_text(bytes_skip(row, cursor.at)));
    return !cursor.failed && !content->failed;
}
