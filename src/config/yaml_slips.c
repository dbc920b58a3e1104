#include "config/yaml_slips.h"

#include "base/compiler.h"
#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

static const char escapes[] = "in double quotes a backslash starts an escape; use 'single quotes'";
static const char indentation[] = "check the indentation, and that each key ends in ': '";
static const char brackets[] =
    "close the bracket, and put a value that holds ${ or any of ,[]{} in 'single quotes'";

static const char plain_spaces[] = "replace the no-break spaces (U+00A0) by plain ones";

/* Text that was copied from a web page has them, and they look like any space. */
static bool has_no_break_space(struct text text)
{
    return text_matches(text, TEXT_OF("*\xC2\xA0*"));
}

static bool is_indented_with_tab(struct text line)
{
    while (text_strip_prefix(&line, " ") || text_strip_prefix(&line, "-"))
        continue;
    return text_strip_prefix(&line, "\t");
}

const char *yaml_slip_in_syntax(const char *problem, struct text line)
{
    static const struct {
        const char *problem; /* a part of it */
        const char *advice;
    } slips[] = {
        {"escape", escapes},
        {"expected hex", escapes},
        {"mapping values are not allowed",
         "put a value that holds ': ' in 'single quotes', or check the indentation"},
        {"cannot start any token", "put the value in 'single quotes'"},
        {"expected alphabetic or numeric",
         "put a value that starts with * or & in 'single quotes'"},
        {"unexpected end of stream", "close the quotes"},
        {"expected ',' or", brackets},
        {"expected key", indentation},
        {"expected '-'", indentation},
        {"expected ':'", indentation},
        {"sequence entries are not allowed", "start each item of a list on a line of its own"},
    };

    if (has_no_break_space(line))
        return plain_spaces;
    if (text_strip_prefix(&line, "```"))
        return "remove the ``` lines";
    if (is_indented_with_tab(line))
        return "indent with spaces, not tabs";
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        if (strstr(problem, slips[i].problem))
            return slips[i].advice;
    }
    return NULL;
}

const char *yaml_slip_in_key(struct text key)
{
    if (has_no_break_space(key))
        return plain_spaces;
    return text_strip_prefix(&key, "\\")
               ? "a colon made a key of this counter path; put the whole path in 'single quotes'"
               : NULL;
}

/* "\Network Interface(*)\bytes" and "C:\temp\new" are valid, and full of control characters. A line
 * break that no word follows is taken to be meant. */
const char *yaml_slip_in_double_quotes(struct text value)
{
    while (value.size > 0) {
        uint32_t character = utf8_next(&value);
        bool is_before_word = value.size > 0 && isalnum((unsigned char)value.data[0]);

        if (character == '\n' ? is_before_word : utf8_is_control(character))
            return escapes;
    }
    return NULL;
}

/* A comment may follow a path, so this knows only how Windows goes on after a space and a #: as in
 * "Total # of Contentions" and "(Ethernet Adapter #2)". */
const char *yaml_slip_in_plain(struct text value, struct text after)
{
    if (!text_strip_prefix(&value, "\\"))
        return has_no_break_space(value) ? plain_spaces : NULL;
    if (!text_strip_prefix(&after, " #"))
        return NULL;
    if (text_strip_prefix(&after, " of ") ||
        (after.size > 0 && isdigit((unsigned char)after.data[0])))
        return "' #' starts a comment, which cuts this counter path short; put the path in "
               "'single quotes'";
    return NULL;
}
