#include "base/json.h"

#include "base/utf8.h"

void json_add_string(struct buffer *out, struct text text)
{
    buffer_add_byte(out, '"');
    while (text.size > 0) {
        uint32_t character = utf8_next(&text);

        if (character == '"' || character == '\\')
            buffer_add_byte(out, '\\');
        if (utf8_is_control(character))
            buffer_add_format(out, "\\u%04x", (unsigned)character);
        else
            buffer_add_character(out, character);
    }
    buffer_add_byte(out, '"');
}
