#include "sources/windows/portable/command_line.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Backslashes are plain, except before a quote: there each pair is one, and an odd one makes the
 * quote plain. */
static void take_backslashes(struct text *rest, struct buffer *argument)
{
    size_t count = 0;

    while (count < rest->size && rest->data[count] == '\\')
        count++;

    bool is_before_quote = count < rest->size && rest->data[count] == '"';
    buffer_add(argument, text_head(*rest, is_before_quote ? count / 2 : count));
    *rest = text_skip(*rest, count);
    if (count % 2 == 1 && text_strip_prefix(rest, "\""))
        buffer_add_byte(argument, '"');
}

static bool take_argument(struct text *rest, struct buffer *argument)
{
    bool is_quoted = false;

    while (rest->size > 0 && is_blank(rest->data[0]))
        *rest = text_skip(*rest, 1);
    if (rest->size == 0)
        return false;
    while (rest->size > 0 && (is_quoted || !is_blank(rest->data[0]))) {
        if (rest->data[0] == '\\') {
            take_backslashes(rest, argument);
        } else if (is_quoted && text_strip_prefix(rest, "\"\"")) {
            buffer_add_byte(argument, '"');
        } else if (text_strip_prefix(rest, "\"")) {
            is_quoted = !is_quoted;
        } else {
            buffer_add_byte(argument, rest->data[0]);
            *rest = text_skip(*rest, 1);
        }
    }
    return true;
}

bool command_line_add_value(struct buffer *value, struct text line, const char *option)
{
    size_t start = value->size;

    while (take_argument(&line, value)) {
        bool is_option = text_alike(text_skip(buffer_text(value), start), text_from(option));

        buffer_truncate(value, start);
        if (is_option)
            return take_argument(&line, value);
    }
    return false;
}
