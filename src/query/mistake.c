#include "query/mistake.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_BEFORE = 60, SHOWN_IN_ALL = 100, MAX_NAME_SHOWN = 200 }; /* characters, and bytes */

static const struct {
    const char *noun;
    const char *unsupported; /* whole names, and beginnings of names that end in `*` */
} kinds[] = {
    [NAME_OF_TABLE] =
        {"table",
         "alias cluster database datatable declare evaluate external_table externaldata find let "
         "materialize materialized_view print range restrict search set table union"},
    [NAME_OF_OPERATOR] =
        {"operator",
         "as consume evaluate facet find fork getschema graph-* invoke join lookup make-graph "
         "make-series mv-apply mv-expand mvapply mvexpand parse parse-kv parse-where partition "
         "project-keep project-reorder reduce sample sample-distinct scan search top-hitters "
         "top-nested union"},
    [NAME_OF_FUNCTION] =
        {"function",
         "acos any anyif arg_max arg_min array_* asin atan atan2 bag_* base64_* bin_at bin_auto "
         "binary_* column_ifexists cos cot count_distinct* countof datetime_* dayof* decimal "
         "degrees "
         "dynamic endof* exp10 exp2 extract* format_* gamma geo_* getmonth gettype getyear guid "
         "has_* hash* hll* hourofday indexof_regex ingestion_time ipv4_* ipv6_* isascii isinf "
         "isutf8 "
         "make_* makelist makeset materialize monthofyear new_guid pack* parse_* parsejson "
         "percentile_* percentiles_array percentilesw* percentilew percentrank* pi radians rand "
         "range regex_quote repeat replace* reverse row_* series_* set_* sign sin split startof* "
         "stdevif stdevp strcat_* strcmp string_size strrep take_any* tan tdigest* todecimal "
         "todynamic toguid tohex toscalar translate treepath trim* typeof unicode_* unixtime_* "
         "url_* "
         "varianceif variancep week_of_year zip"},
    [NAME_OF_COLUMN] = {"column", ""},
    [NAME_OF_CHART] =
        {"chart",
         "anomalychart card ladderchart piechart pivotchart plotly scatterchart stackedareachart "
         "timepivot treemap"},
    [NAME_OF_PROPERTY] =
        {"property",
         "accumulate anomalycolumns legend series xaxis xcolumn xmax xmin yaxis ycolumns ymax ymin "
         "ysplit"},
    [NAME_OF_COMPARISON] =
        {"comparison",
         "containscs has_all like likecs matches notcontains notcontainscs notlike notlikecs"},
};

bool word_is_listed(struct text word, const char *list)
{
    struct text rest = text_from(list), listed;

    while (text_next_word(&rest, &listed)) {
        bool is_prefix = listed.size > 1 && text_strip_suffix(&listed, "*");

        if (text_equal(is_prefix ? text_head(word, listed.size) : word, listed))
            return true;
    }
    return false;
}

bool mistake_is_unsupported(enum name_kind kind, struct text name)
{
    return word_is_listed(name, kinds[kind].unsupported);
}

bool mistake_name(struct mistakes *mistakes, struct text at, enum name_kind kind, struct text name,
                  struct text nearest)
{
    name = text_head(name, MAX_NAME_SHOWN);
    if (mistake_is_unsupported(kind, name))
        return mistake(mistakes, at, "'%.*s' is unsupported: it is KQL that tacho lacks",
                       TEXT_ARGS(name));
    if (nearest.size == 0)
        return mistake(mistakes, at, "unknown %s '%.*s'", kinds[kind].noun, TEXT_ARGS(name));
    return mistake(mistakes, at, "unknown %s '%.*s'; did you mean '%.*s'?", kinds[kind].noun,
                   TEXT_ARGS(name), TEXT_ARGS(nearest));
}

static size_t count_characters(struct text text)
{
    size_t count = 0;

    for (; text.size > 0; count++)
        utf8_next(&text);
    return count;
}

/* Adds the part of the line that is about the mistake, and under it the carets. */
static void add_excerpt(struct buffer *out, struct text line, const struct query_error *err)
{
    size_t first = err->column > SHOWN_BEFORE ? err->column - SHOWN_BEFORE : 1;
    size_t indent = 0, carets = 0;

    buffer_add_string(out, "\n  ");
    for (size_t column = 1; line.size > 0 && column < first + SHOWN_IN_ALL; column++) {
        size_t start = out->size;
        uint32_t character = utf8_next(&line);

        if (column < first)
            continue;
        buffer_add_character(out, utf8_is_control(character) ? ' ' : character);

        size_t width = utf8_width(text_skip(buffer_text(out), start));
        if (column < err->column)
            indent += width;
        else if (column < err->column + err->length)
            carets += width;
    }
    buffer_add_format(out, "\n  %*s^", (int)indent, "");
    while (carets-- > 1)
        buffer_add_byte(out, '^');
}

/* Finds the place, and gives the line that it is on. */
static struct text locate(struct text text, struct text at, struct query_error *err)
{
    size_t offset = (size_t)(at.data - text.data), start = 0;

    err->line = 1;
    for (size_t i = 0; i < offset; i++) {
        if (text.data[i] == '\n') {
            err->line++;
            start = i + 1;
        }
    }
    err->column = count_characters(text_skip(text_head(text, offset), start)) + 1;
    err->length = at.size > 0 ? count_characters(text_head(at, text_find(at, '\n'))) : 1;

    struct text line = text_skip(text, start);
    line = text_head(line, text_find(line, '\n'));
    text_strip_suffix(&line, "\r");
    return line;
}

void mistake_format(struct mistakes *mistakes, struct text at, const char *format, ...)
{
    struct query_error *err = mistakes->err;
    struct buffer out = {.limit = sizeof err->message - 1};
    char cause[sizeof err->cause.message];
    va_list args;

    if (mistakes->has_one)
        return;
    mistakes->has_one = true;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);

    struct text line = locate(mistakes->text, at, err);
    buffer_add_format(&out, "line %zu, column %zu: ", err->line, err->column);

    size_t cause_at = out.size;
    buffer_add_printable(&out, text_from(cause), '?');
    error_format(&err->cause, "%.*s", TEXT_ARGS(text_skip(buffer_text(&out), cause_at)));
    add_excerpt(&out, line, err);
    memcpy(err->message, buffer_string(&out), out.size + 1);
    buffer_release(&out);
}
