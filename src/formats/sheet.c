#include "formats/sheet.h"

#include "base/compiler.h"
#include "base/decimal.h"
#include "base/utf8.h"

#include <math.h>

enum { GROUP_SIZE = 3, MINUS_SIGN = 0x2212, TYPESET_APOSTROPHE = 0x2019 };

static struct text skip_spaces(struct text text)
{
    while (text_strip_prefix(&text, " "))
        continue;
    return text;
}

static struct text trim(struct text text)
{
    do
        text = text_trim(text);
    while (text_strip_prefix(&text, "\xC2\xA0") || text_strip_suffix(&text, "\xC2\xA0"));
    return text;
}

/* The position of the closing quote, or the text's size. */
static size_t find_close(struct text inside, char separator)
{
    size_t at = 0;

    while ((at += text_find(text_skip(inside, at), '"')) < inside.size) {
        struct text after = text_skip(inside, at + 1);
        struct text next = skip_spaces(after);

        if (next.size == 0 || next.data[0] == separator)
            break;
        at += after.data[0] == '"' ? 2 : 1;
    }
    return at;
}

bool sheet_next_cell(struct sheet_row *row, struct sheet_cell *cell)
{
    struct text rest = skip_spaces(row->rest);

    if (row->has_ended)
        return false;
    *cell = (struct sheet_cell){.is_quoted = text_strip_prefix(&rest, "\"")};

    size_t size =
        cell->is_quoted ? find_close(rest, row->separator) : text_find(rest, row->separator);
    cell->text = trim(text_head(rest, size));
    cell->is_open = cell->is_quoted && size == rest.size;
    rest = skip_spaces(text_skip(rest, size + cell->is_quoted));
    row->has_ended = rest.size == 0;
    row->rest = text_skip(rest, 1);
    return true;
}

/* No digit is followed by a line end, so that stands for a mark that cannot occur. */
static char mark_or_none(enum decimal_mark mark)
{
    return (char)(mark == DECIMAL_UNKNOWN ? '\n' : mark);
}

bool sheet_next_plain_number(struct sheet_row *row, enum decimal_mark mark, double *value)
{
    struct text rest = row->rest;

    if (rest.size < 2)
        return false;

    size_t quotes = rest.data[0] == '"';
    size_t size = 1;
    if (!quotes && (char)mark == row->separator)
        mark = DECIMAL_UNKNOWN;
    if (rest.data[quotes] == ' ')
        *value = NAN;
    else
        size = decimal_read(text_skip(rest, quotes), mark_or_none(mark), value);

    size_t end = size + 2 * quotes;
    if (size == 0 || end >= rest.size || rest.data[end] != row->separator ||
        (quotes && rest.data[end - 1] != '"'))
        return false;
    row->rest = text_skip(rest, end + 1);
    return true;
}

static bool is_no_value(struct text text)
{
    /* The last four are how C runtimes print what is not finite. */
    static const char *const patterns[] = {"",     "-",   "n/a",   "na",  "#n/a", "#nv",  "null",
                                           "none", "nan", "-nan*", "inf", "-inf", "1.#*", "-1.#*"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (text_matches(text, text_from(patterns[i])))
            return true;
    }
    return false;
}

static size_t count_digits(struct text text)
{
    size_t count = 0;

    while (count < text.size && text.data[count] >= '0' && text.data[count] <= '9')
        count++;
    return count;
}

/* Takes what comes before a group of thousands, if such a group follows. */
static bool take_grouping(struct text *rest, enum decimal_mark mark)
{
    struct text after = *rest;
    uint32_t character = after.size > 0 ? utf8_next(&after) : 0;
    bool is_mark = character == '.' || character == ',';
    bool groups =
        is_mark ? mark != DECIMAL_UNKNOWN && character != mark
                : utf8_is_space(character) || character == '\'' || character == TYPESET_APOSTROPHE;

    if (!groups || count_digits(after) != GROUP_SIZE)
        return false;
    *rest = after;
    return true;
}

bool sheet_read_number(struct text text, enum decimal_mark mark, double *value)
{
    char plain[DECIMAL_MAX_SIZE];
    size_t size = 0;
    struct text rest = text;

    if (text.size == 0 || text.size > sizeof plain) {
        *value = NAN;
        return text.size == 0;
    }

    uint32_t first = utf8_next(&rest);
    if (first == '-' || first == '+' || first == MINUS_SIGN)
        plain[size++] = first == '+' ? '+' : '-';
    else
        rest = text;

    size_t lead = count_digits(rest);
    bool may_group = lead > 0 && lead <= GROUP_SIZE && rest.data[0] != '0';
    while (rest.size > 0) {
        if (count_digits(rest) == 0)
            may_group = may_group && take_grouping(&rest, mark);
        plain[size++] = rest.data[0];
        rest = text_skip(rest, 1);
    }
    if (decimal_read((struct text){plain, size}, mark_or_none(mark), value) == size)
        return true;
    *value = NAN;
    return is_no_value(text);
}

enum decimal_mark sheet_mark_of(struct text text)
{
    double value;
    bool has_point = sheet_read_number(text, DECIMAL_POINT, &value);
    bool has_comma = sheet_read_number(text, DECIMAL_COMMA, &value);

    return has_point == has_comma ? DECIMAL_UNKNOWN : has_point ? DECIMAL_POINT : DECIMAL_COMMA;
}
