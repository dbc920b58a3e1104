#include "formats/protobuf.h"

#include "formats/varint.h"

enum { TYPE_BITS = 3, MAX_FIELD_NUMBER = (1 << 29) - 1 };

static void add_tag(struct buffer *buffer, uint32_t number, enum protobuf_type type)
{
    varint_add(buffer, (uint64_t)number << TYPE_BITS | type);
}

void protobuf_add_varint(struct buffer *buffer, uint32_t number, uint64_t value)
{
    add_tag(buffer, number, PROTOBUF_VARINT);
    varint_add(buffer, value);
}

void protobuf_add_fixed64(struct buffer *buffer, uint32_t number, uint64_t value)
{
    char bytes[sizeof value];

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(value >> 8 * i);
    add_tag(buffer, number, PROTOBUF_FIXED64);
    buffer_add(buffer, (struct text){bytes, sizeof bytes});
}

void protobuf_add_double(struct buffer *buffer, uint32_t number, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    protobuf_add_fixed64(buffer, number, bits);
}

void protobuf_add_text(struct buffer *buffer, uint32_t number, struct text text)
{
    add_tag(buffer, number, PROTOBUF_BYTES);
    varint_add(buffer, text.size);
    buffer_add(buffer, text);
}

/* Most messages are short, so one byte is left for the size. A longer one is moved in the end. */
size_t protobuf_begin(struct buffer *buffer, uint32_t number)
{
    add_tag(buffer, number, PROTOBUF_BYTES);
    buffer_add_byte(buffer, 0);
    return buffer->size;
}

void protobuf_end(struct buffer *buffer, size_t start)
{
    if (buffer->failed)
        return;

    char prefix[VARINT_MAX_SIZE];
    size_t size = buffer->size - start;
    size_t lacking = varint_encode(size, prefix) - 1;

    if (lacking > 0) {
        if (!buffer_reserve(buffer, lacking))
            return;
        memmove(buffer->data + start + lacking, buffer->data + start, size);
        buffer->size += lacking;
    }
    memcpy(buffer->data + start - 1, prefix, lacking + 1);
}

static struct bytes take_bytes(struct cursor *message)
{
    uint64_t size = varint_take(message);

    message->failed |= size > cursor_left(message);
    return cursor_take(message, (size_t)size);
}

bool protobuf_next(struct cursor *message, struct protobuf_field *field)
{
    if (cursor_left(message) == 0)
        return false;

    uint64_t tag = varint_take(message);
    uint64_t number = tag >> TYPE_BITS;

    message->failed |= number == 0 || number > MAX_FIELD_NUMBER;
    *field = (struct protobuf_field){(uint32_t)number, tag % (1 << TYPE_BITS)};
    switch (field->type) {
    case PROTOBUF_VARINT:
        field->value = varint_take(message);
        break;
    case PROTOBUF_FIXED64:
        field->value = cursor_u64(message);
        break;
    case PROTOBUF_BYTES:
        field->bytes = take_bytes(message);
        break;
    case PROTOBUF_FIXED32:
        field->value = cursor_u32(message);
        break;
    default: /* groups, which proto3 does not have */
        message->failed = true;
    }
    return !message->failed;
}
