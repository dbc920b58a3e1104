#include "history/format.h"

enum { WORD_SIZE = 8, REAL_FOLLOWS = 1 };

void format_add_u64(struct buffer *out, uint64_t number)
{
    char bytes[WORD_SIZE];

    format_store_u64(bytes, number);
    buffer_add(out, (struct text){bytes, sizeof bytes});
}

void format_add_text(struct buffer *out, struct text text)
{
    varint_add(out, text.size);
    buffer_add(out, text);
}

struct bytes format_take_bytes(struct cursor *cursor)
{
    uint64_t size = varint_take(cursor);

    cursor->failed |= size > cursor_left(cursor);
    return cursor_take(cursor, (size_t)size);
}

void format_add_real(struct buffer *out, double value)
{
    if (fabs(value) < 0x1p53 && format_bits((double)(int64_t)value) == format_bits(value)) {
        varint_add(out, format_zigzag((uint64_t)(int64_t)value) << 1);
    } else {
        varint_add(out, REAL_FOLLOWS);
        format_add_u64(out, format_bits(value));
    }
}

double format_take_real(struct cursor *cursor)
{
    uint64_t code = varint_take(cursor);

    if (code & REAL_FOLLOWS)
        return format_real(cursor_u64(cursor));
    return (double)(int64_t)format_unzigzag(code >> 1);
}
