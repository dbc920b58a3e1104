/* Borrowed bytes, and the cursor through which all foreign bytes are read. Start a cursor as
 * `{.bytes = …}`.
 *
 * A read or a move past the end gives zero or nothing and sets `failed`, and so do all that follow.
 * So read a whole thing, then look once. All is inline, since parsers call it for every number. */
#pragma once
#include "base/text.h"

#include <string.h>

struct bytes {
    const uint8_t *data; /* may be NULL when size is 0 */
    size_t size;
};

struct cursor {
    struct bytes bytes;
    size_t at; /* never past the end */
    bool is_big_endian;
    bool failed;
};

static inline struct bytes bytes_from_text(struct text text)
{
    return (struct bytes){(const uint8_t *)text.data, text.size};
}

static inline struct text bytes_as_text(struct bytes bytes)
{
    return (struct text){(const char *)bytes.data, bytes.size};
}

/* Both stop at the end of the bytes. */
static inline struct bytes bytes_head(struct bytes bytes, size_t size)
{
    return (struct bytes){bytes.data, size < bytes.size ? size : bytes.size};
}

static inline struct bytes bytes_skip(struct bytes bytes, size_t size)
{
    return size < bytes.size ? (struct bytes){bytes.data + size, bytes.size - size}
                             : (struct bytes){0};
}

static inline bool bytes_start_with(struct bytes bytes, struct text start)
{
    return bytes.size >= start.size &&
           (start.size == 0 || memcmp(bytes.data, start.data, start.size) == 0);
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return cursor->bytes.size - cursor->at;
}

/* Moves to an offset from the start. */
static inline void cursor_seek(struct cursor *cursor, size_t at)
{
    if (at > cursor->bytes.size)
        cursor->failed = true;
    else
        cursor->at = at;
}

/* False if it fails, or has failed before. */
static inline bool cursor_skip(struct cursor *cursor, size_t size)
{
    if (cursor->failed || size > cursor_left(cursor)) {
        cursor->failed = true;
        return false;
    }
    cursor->at += size;
    return true;
}

static inline struct bytes cursor_take(struct cursor *cursor, size_t size)
{
    if (size == 0 || !cursor_skip(cursor, size))
        return (struct bytes){0};
    return (struct bytes){cursor->bytes.data + cursor->at - size, size};
}

/* Takes the next bytes as a cursor of their own, which has failed if they are not there. */
static inline struct cursor cursor_part(struct cursor *cursor, size_t size)
{
    struct bytes part = cursor_take(cursor, size);

    return (struct cursor){part, 0, cursor->is_big_endian, cursor->failed};
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return cursor_skip(cursor, 1) ? cursor->bytes.data[cursor->at - 1] : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    if (!cursor_skip(cursor, 2))
        return 0;

    const uint8_t *b = cursor->bytes.data + cursor->at - 2;
    return (uint16_t)(cursor->is_big_endian ? b[0] << 8 | b[1] : b[1] << 8 | b[0]);
}

/* Takes a UTF-16 string and its terminator, and gives the string. If the terminator is missing the
 * cursor fails, and gives what there was. */
static inline struct bytes cursor_utf16(struct cursor *cursor)
{
    struct cursor start = *cursor;
    size_t size = 0;

    while (cursor_u16(cursor) != 0)
        size += 2;
    return cursor_take(&start, size);
}

/* Compilers know these two patterns, and make each a single load. */
static inline uint32_t bytes_load_u32(const uint8_t b[4], bool is_big_endian)
{
    return is_big_endian ? (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3]
                         : (uint32_t)b[3] << 24 | (uint32_t)b[2] << 16 | (uint32_t)b[1] << 8 | b[0];
}

static inline uint64_t bytes_load_u64(const uint8_t b[8], bool is_big_endian)
{
    return is_big_endian ? (uint64_t)bytes_load_u32(b, true) << 32 | bytes_load_u32(b + 4, true)
                         : (uint64_t)bytes_load_u32(b + 4, false) << 32 | bytes_load_u32(b, false);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    if (!cursor_skip(cursor, 4))
        return 0;
    return bytes_load_u32(cursor->bytes.data + cursor->at - 4, cursor->is_big_endian);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    if (!cursor_skip(cursor, 8))
        return 0;
    return bytes_load_u64(cursor->bytes.data + cursor->at - 8, cursor->is_big_endian);
}

/* These two read at an offset from the start, and change nothing. Past the end they give 0. */
static inline uint32_t cursor_u32_at(const struct cursor *cursor, uint32_t at)
{
    if ((uint64_t)at + 4 > cursor->bytes.size)
        return 0;
    return bytes_load_u32(cursor->bytes.data + at, cursor->is_big_endian);
}

static inline uint64_t cursor_u64_at(const struct cursor *cursor, uint32_t at)
{
    if ((uint64_t)at + 8 > cursor->bytes.size)
        return 0;
    return bytes_load_u64(cursor->bytes.data + at, cursor->is_big_endian);
}
