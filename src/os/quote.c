#include "os/quote.h"

#include <string.h>

static void add_backslashes(struct buffer *line, size_t count)
{
    while (count-- > 0)
        buffer_add_byte(line, '\\');
}

/* Backslashes are plain, except before a quote, where two stand for one. */
void quote_add_windows(struct buffer *line, struct text word)
{
    size_t backslashes = 0;

    buffer_add_byte(line, '"');
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '"')
            add_backslashes(line, backslashes + 1);
        backslashes = word.data[i] == '\\' ? backslashes + 1 : 0;
        buffer_add_byte(line, word.data[i]);
    }
    add_backslashes(line, backslashes);
    buffer_add_byte(line, '"');
}

/* % starts a specifier. Variables are replaced only in arguments, so $ is plain here. */
bool quote_add_systemd(struct buffer *line, struct text program)
{
    buffer_add_byte(line, '"');
    for (size_t i = 0; i < program.size; i++) {
        char byte = program.data[i];

        if ((unsigned char)byte < ' ' || strchr("\"'\\\x7F", byte))
            return false;
        if (byte == '%')
            buffer_add_byte(line, '%');
        buffer_add_byte(line, byte);
    }
    buffer_add_byte(line, '"');
    return true;
}
