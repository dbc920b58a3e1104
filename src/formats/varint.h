/* Numbers of seven bits a byte, the lowest first, as Protocol Buffers and Snappy have them. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"

enum { VARINT_MAX_SIZE = 10, VARINT_MORE = 0x80 };

/* Returns how many bytes it wrote. */
static inline size_t varint_encode(uint64_t value, char out[VARINT_MAX_SIZE])
{
    size_t size = 0;

    for (; value >= VARINT_MORE; value >>= 7)
        out[size++] = (char)(value | VARINT_MORE);
    out[size++] = (char)value;
    return size;
}

static inline void varint_add(struct buffer *buffer, uint64_t value)
{
    char bytes[VARINT_MAX_SIZE];

    buffer_add(buffer, (struct text){bytes, varint_encode(value, bytes)});
}

/* One that does not end in time fails the cursor. */
static inline uint64_t varint_take(struct cursor *cursor)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64 && cursor_skip(cursor, 1); shift += 7) {
        uint8_t byte = cursor->bytes.data[cursor->at - 1];

        value |= (uint64_t)(byte % VARINT_MORE) << shift;
        if (byte < VARINT_MORE)
            return value;
    }
    cursor->failed = true;
    return 0;
}
