/* For people: a line for each value, under a heading for each round, with the decimal points one
 * above the other. Columns only ever widen, so that rounds line up too. */
#include "sinks/print/layout.h"

#include "base/calendar.h"
#include "base/number.h"
#include "base/utf8.h"

#include <string.h>

enum {
    GAP = 2,
    MAX_WIDTH = 100, /* one very long name does not push every line aside */
    MAX_CELL_BYTES = 64 << 10,
};

enum column { PATH, WHOLE, FRACTION, UNIT, RAW, BASE, COLUMN_COUNT };

struct table {
    size_t widths[COLUMN_COUNT];
    struct buffer cell;
    bool has_rounds;
};

/* Valid until the next call. */
static struct text cell_of(struct table *table, const struct sample *sample, enum column column)
{
    struct buffer *cell = &table->cell;
    struct path path = series_path(sample->series);

    cell->limit = MAX_CELL_BYTES;
    buffer_truncate(cell, 0);
    path.host = (struct text){0};
    if (column == PATH)
        path_add(cell, path, '?');
    else if (column == UNIT)
        buffer_add_string(cell, schema_unit_name(sample->series->counter));
    else if (column == RAW)
        sample_add_raw(cell, sample);
    else if (column == BASE && sample_type(sample)->second != SECOND_NONE)
        number_add_u64(cell, sample->raw.second);
    else if (column != BASE && sample_has_value(sample))
        number_add(cell, sample->value);
    else
        buffer_add_byte(cell, '-');

    struct text text = buffer_text(cell);
    size_t point = text_find(text, '.');
    return column == WHOLE      ? text_head(text, point)
           : column == FRACTION ? text_skip(text, point)
                                : text;
}

static size_t column_count(const struct page *page)
{
    return page->options.has_raw ? COLUMN_COUNT : RAW;
}

static void measure(struct table *table, const struct sample *sample, const struct page *page)
{
    for (enum column column = PATH; column < column_count(page); column++) {
        size_t width = utf8_width(cell_of(table, sample, column));

        if (width > table->widths[column] && width <= MAX_WIDTH)
            table->widths[column] = width;
    }
}

static void add_line(struct table *table, const struct sample *sample, struct page *page)
{
    size_t spaces = 0; /* owed before the next text, so that no line ends in them */

    for (enum column column = PATH; column < column_count(page); column++) {
        struct text text = cell_of(table, sample, column);
        size_t width = utf8_width(text);
        size_t padding = width < table->widths[column] ? table->widths[column] - width : 0;
        bool is_flush_right = column == WHOLE || column >= RAW;

        spaces += (column == PATH || column == FRACTION ? 0 : GAP) + (is_flush_right ? padding : 0);
        for (; spaces > 0 && text.size > 0; spaces--)
            buffer_add_byte(&page->text, ' ');
        buffer_add(&page->text, text);
        spaces += is_flush_right ? 0 : padding;
    }
    if (page->options.has_raw)
        buffer_add_format(&page->text, "%*s%s", GAP, "", sample_type(sample)->name);
    buffer_add_byte(&page->text, '\n');
}

static void add_heading(struct table *table, int64_t time_ns, const char *host, struct page *page)
{
    buffer_add_format(&page->text, "%s%s  ", table->has_rounds ? "\n" : "",
                      calendar_rfc3339(time_ns).string);
    buffer_add_printable(&page->text, text_from(host), '?');
    buffer_add_string(&page->text, page->options.has_raw ? "  (value, raw, base, type)\n" : "\n");
    table->has_rounds = true;
}

static void add_round(void *state, const struct round *round, struct page *page)
{
    const char *host = NULL;

    for (size_t i = 0; i < round->sample_count; i++) {
        if (page_shows(page, &round->samples[i]))
            measure(state, &round->samples[i], page);
    }
    for (size_t i = 0; i < round->sample_count; i++) {
        const struct sample *sample = &round->samples[i];

        if (!page_shows(page, sample))
            continue;
        if (!host || strcmp(host, sample->series->host) != 0) {
            host = sample->series->host;
            add_heading(state, round->time_ns, host, page);
        }
        add_line(state, sample, page);
        page_spill(page);
    }
}

static void release(void *state)
{
    struct table *table = state;

    buffer_release(&table->cell);
}

const struct layout table_layout = {sizeof(struct table), add_round, release};
