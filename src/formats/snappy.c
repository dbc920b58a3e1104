/* A block is the plain size, and then elements: literals, and copies of earlier bytes. The low two
 * bits of an element's first byte give its kind. Matches are found greedily, through a table of
 * where each run of four bytes was last seen.
 *
 * A part is the plain size and the size of its elements, in four bytes each, and then the elements.
 * Copies count backwards from where they stand, so they hold wherever the part ends up. */
#include "formats/snappy.h"

#include "formats/varint.h"

#include <assert.h>

enum {
    KIND_LITERAL = 0,
    KIND_NEAR_COPY = 1, /* three bits of size, and eleven of distance */
    KIND_COPY = 2,      /* six bits of size, and two bytes of distance */

    MAX_SHORT_LITERAL = 60, /* a longer one has its size in the bytes that follow */
    MIN_MATCH = 4,
    MAX_NEAR_COPY = 11,
    MAX_NEAR_DISTANCE = 2047,
    MAX_COPY = 64,
    MAX_DISTANCE = 65535,

    PART_HEAD_SIZE = 8,
    TABLE_BITS = 13,
    MISSES_A_STRIDE = 32, /* so many bytes without a match lengthen the stride by one */
};

static void add_literal(struct buffer *block, struct bytes literal)
{
    if (literal.size == 0)
        return;

    char head[1 + sizeof(uint32_t)];
    size_t code = literal.size - 1;
    size_t head_size = 1;

    if (literal.size > MAX_SHORT_LITERAL) {
        for (; code > 0; code >>= 8)
            head[head_size++] = (char)code;
        code = MAX_SHORT_LITERAL + head_size - 2;
    }
    head[0] = (char)(code << 2 | KIND_LITERAL);
    buffer_add(block, (struct text){head, head_size});
    buffer_add(block, bytes_as_text(literal));
}

static void add_copy(struct buffer *block, size_t distance, size_t size)
{
    if (size >= MIN_MATCH && size <= MAX_NEAR_COPY && distance <= MAX_NEAR_DISTANCE) {
        const char copy[] = {(char)(distance >> 8 << 5 | (size - MIN_MATCH) << 2 | KIND_NEAR_COPY),
                             (char)distance};
        buffer_add(block, (struct text){copy, sizeof copy});
    } else {
        const char copy[] = {(char)((size - 1) << 2 | KIND_COPY), (char)distance,
                             (char)(distance >> 8)};
        buffer_add(block, (struct text){copy, sizeof copy});
    }
}

static void add_match(struct buffer *block, size_t distance, size_t size)
{
    for (; size > MAX_COPY; size -= MAX_COPY)
        add_copy(block, distance, MAX_COPY);
    add_copy(block, distance, size);
}

static size_t slot_of(const uint8_t run[MIN_MATCH])
{
    const uint32_t golden_ratio = 0x9E3779B1;

    return bytes_load_u32(run, false) * golden_ratio >> (32 - TABLE_BITS);
}

static size_t match_size(struct bytes plain, size_t at, size_t distance)
{
    size_t end = at;

    while (end < plain.size && plain.data[end] == plain.data[end - distance])
        end++;
    return end - at;
}

static void add_elements(struct buffer *block, struct bytes plain)
{
    /* Positions modulo 65536. One from further back gives a wrong distance, which does no harm:
     * it lies within the bytes, and they are compared. */
    uint16_t last_seen[1 << TABLE_BITS] = {0};
    size_t written = 0;

    for (size_t at = 0; at + MIN_MATCH <= plain.size;) {
        uint16_t *seen = &last_seen[slot_of(plain.data + at)];
        size_t distance = (at - *seen) & MAX_DISTANCE;
        size_t size = distance > 0 ? match_size(plain, at, distance) : 0;

        *seen = (uint16_t)at;
        if (size < MIN_MATCH) {
            at += 1 + (at - written) / MISSES_A_STRIDE;
            continue;
        }
        add_literal(block, (struct bytes){plain.data + written, at - written});
        add_match(block, distance, size);
        at += size;
        written = at;
    }
    add_literal(block, bytes_skip(plain, written));
}

static void store_u32(char *out, size_t value)
{
    for (size_t i = 0; i < sizeof(uint32_t); i++)
        out[i] = (char)(value >> 8 * i);
}

void snappy_add_part(struct buffer *parts, struct bytes plain)
{
    size_t start = parts->size;

    assert(plain.size <= INT32_MAX);
    if (!buffer_reserve(parts, PART_HEAD_SIZE))
        return;
    parts->size += PART_HEAD_SIZE;
    add_elements(parts, plain);
    store_u32(parts->data + start, plain.size);
    store_u32(parts->data + start + sizeof(uint32_t), parts->size - start - PART_HEAD_SIZE);
}

static bool next_part(struct cursor *parts, uint32_t *plain_size, struct bytes *elements)
{
    *plain_size = cursor_u32(parts);
    *elements = cursor_take(parts, cursor_u32(parts));
    return !parts->failed;
}

void snappy_join(struct buffer *block, struct bytes parts)
{
    uint64_t total = 0;
    uint32_t plain_size;
    struct bytes elements;

    for (struct cursor rest = {parts}; next_part(&rest, &plain_size, &elements);)
        total += plain_size;
    varint_add(block, total);
    for (struct cursor rest = {parts}; next_part(&rest, &plain_size, &elements);)
        buffer_add(block, bytes_as_text(elements));
}
