/* Bytes that grow at their end, up to a limit. Start one as `{.limit = N}`.
 *
 * An addition that does not fit sets `failed`, and later ones do nothing until the buffer is cut
 * back. So write a whole thing, then look once. */
#pragma once
#include "base/compiler.h"
#include "base/text.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    size_t limit;
    bool failed;
};

/* Frees the memory. The buffer is empty and can be used again. */
void buffer_release(struct buffer *buffer);
/* Cuts it back to `size` bytes, keeps the memory and clears `failed`. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Both are valid until the next addition. The string ends in NUL. */
struct text buffer_text(const struct buffer *buffer);
const char *buffer_string(struct buffer *buffer);

/* Room for `size` bytes past the end, or NULL. Write there, then add to buffer->size. */
char *buffer_reserve(struct buffer *buffer, size_t size);

/* What is added must not lie in the buffer itself. */
void buffer_add(struct buffer *buffer, struct text text);
void buffer_add_string(struct buffer *buffer, const char *string);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_add_character(struct buffer *buffer, uint32_t character);
PRINTF_LIKE(2, 3) void buffer_add_format(struct buffer *buffer, const char *format, ...);
/* Adds the text as valid UTF-8 on one line: each control character becomes `stand_in`. */
void buffer_add_printable(struct buffer *buffer, struct text text, char stand_in);
