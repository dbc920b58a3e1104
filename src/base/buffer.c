#include "base/buffer.h"

#include "base/utf8.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){.limit = buffer->limit};
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    assert(size <= buffer->size);
    buffer->size = size;
    buffer->failed = false;
}

struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->data, buffer->size};
}

const char *buffer_string(struct buffer *buffer)
{
    if (!buffer->data)
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

static bool grow(struct buffer *buffer, size_t extra)
{
    if (extra > buffer->limit - buffer->size)
        return false;

    size_t capacity = buffer->data ? buffer->capacity * 2 : FIRST_CAPACITY;
    if (capacity < buffer->size + extra)
        capacity = buffer->size + extra;
    if (capacity > buffer->limit)
        capacity = buffer->limit;

    /* The byte beyond the capacity is for a NUL. */
    char *data = realloc(buffer->data, capacity + 1);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (!buffer->failed && (!buffer->data || size > buffer->capacity - buffer->size))
        buffer->failed = !grow(buffer, size);
    return buffer->failed ? NULL : buffer->data + buffer->size;
}

void buffer_add(struct buffer *buffer, struct text text)
{
    char *end = text.size > 0 ? buffer_reserve(buffer, text.size) : NULL;

    if (end) {
        memcpy(end, text.data, text.size);
        buffer->size += text.size;
    }
}

void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, text_from(string));
}

void buffer_add_byte(struct buffer *buffer, char byte)
{
    char *end = buffer_reserve(buffer, 1);

    if (end) {
        *end = byte;
        buffer->size++;
    }
}

void buffer_add_character(struct buffer *buffer, uint32_t character)
{
    char bytes[UTF8_MAX_SIZE];

    buffer_add(buffer, (struct text){bytes, utf8_store(character, bytes)});
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    int size = vsnprintf(NULL, 0, format, args);
    va_end(args);

    char *end = size > 0 ? buffer_reserve(buffer, (size_t)size) : NULL;
    if (end) {
        va_start(args, format);
        vsnprintf(end, (size_t)size + 1, format, args);
        va_end(args);
        buffer->size += (size_t)size;
    }
}

void buffer_add_printable(struct buffer *buffer, struct text text, char stand_in)
{
    while (text.size > 0) {
        uint32_t character = utf8_next(&text);

        buffer_add_character(buffer, utf8_is_control(character) ? (uint8_t)stand_in : character);
    }
}
