#include "formats/xpress.h"

enum { MIN_MATCH = 3, SHORT_MAX = 7, NIBBLE_MAX = 15, FLAG_BITS = 32 };

struct inflater {
    struct cursor input;
    int nibble; /* two matches share a byte, and this half is the second's; -1 when used */
};

static unsigned take_nibble(struct inflater *self)
{
    int nibble = self->nibble;

    self->nibble = -1;
    if (nibble < 0) {
        uint8_t both = cursor_u8(&self->input);

        nibble = both & NIBBLE_MAX;
        self->nibble = both >> 4;
    }
    return (unsigned)nibble;
}

/* Each field that is full says that a wider one follows. */
static uint64_t take_length(struct inflater *self, unsigned length)
{
    if (length < SHORT_MAX)
        return length;
    length += take_nibble(self);
    if (length < SHORT_MAX + NIBBLE_MAX)
        return length;

    uint8_t more = cursor_u8(&self->input);
    if (more < UINT8_MAX)
        return length + more;

    uint16_t whole = cursor_u16(&self->input);
    return whole > 0 ? whole : cursor_u32(&self->input);
}

static void copy_match(uint8_t *to, size_t distance, size_t length)
{
    const uint8_t *from = to - distance;

    if (distance >= length) {
        memcpy(to, from, length);
        return;
    }
    for (size_t i = 0; i < length; i++)
        to[i] = from[i];
}

size_t xpress_inflate(struct bytes input, uint8_t *out, size_t size)
{
    struct inflater self = {{.bytes = input}, -1};
    uint32_t flags = 0;
    unsigned flags_left = 0;
    size_t at = 0;

    while (at < size) {
        if (flags_left == 0) {
            flags = cursor_u32(&self.input);
            flags_left = FLAG_BITS;
        }
        if (!(flags >> --flags_left & 1)) {
            uint8_t literal = cursor_u8(&self.input);

            if (self.input.failed)
                break;
            out[at++] = literal;
            continue;
        }

        uint16_t match = cursor_u16(&self.input);
        size_t distance = (size_t)(match >> 3) + 1;
        uint64_t length = take_length(&self, match & SHORT_MAX) + MIN_MATCH;
        if (self.input.failed || distance > at || length > size - at)
            break;
        copy_match(out + at, distance, (size_t)length);
        at += (size_t)length;
    }
    return at;
}
