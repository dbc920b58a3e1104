#include "sources/logs/text_header.h"

#include "base/array.h"
#include "base/bytes.h"
#include "formats/sheet.h"

#include <stdlib.h>

enum { MAX_COLUMNS = GRID_MAX_PLACES, MAX_BIAS_MINUTES = 15 * 60 };

static bool is_mark(struct text cell)
{
    return text_alike(text_head(cell, 5), TEXT_OF("(PDH-"));
}

static bool is_path(struct text cell)
{
    struct path path;
    struct error ignored;

    return path_parse(cell, &path, &ignored);
}

/* What comes before the first path. A title may hold any of them, and a zone's name a comma. */
static char separator_before_path(struct text line)
{
    const struct text separators = TEXT_OF(",;\t|");

    for (size_t at = 0; at < line.size; at++) {
        if (text_find(separators, line.data[at]) == separators.size)
            continue;

        struct sheet_row row = {text_skip(line, at + 1), line.data[at]};
        struct sheet_cell cell;
        row.rest = text_head(row.rest, (size_t)2 * PATH_MAX_SIZE);
        if (sheet_next_cell(&row, &cell) &&
            (cell.is_open ? text_strip_prefix(&cell.text, "\\\\") : is_path(cell.text)))
            return row.separator;
    }
    return 0;
}

/* A list of paths is no log, nor is a comment or JSON that has some. */
char text_header_separator(struct text line)
{
    const struct text other_starts = TEXT_OF("#{<");
    struct text start = text_trim(line);

    if (start.size == 0 || text_find(other_starts, start.data[0]) < other_starts.size ||
        text_find(line, '\\') == line.size)
        return 0;

    struct sheet_row row = {line, separator_before_path(line)};
    struct sheet_cell cell;
    while (row.separator && sheet_next_cell(&row, &cell)) {
        if (!is_path(cell.text))
            return row.separator;
    }
    return 0;
}

/* (PDH-CSV 4.0) (Pacific Standard Time)(480), unless Windows has cut it short. */
static void read_bias(struct text_header *header, struct text mark)
{
    struct text bias = text_skip(mark, text_find_last(mark, '(') + 1);
    int64_t minutes;

    header->has_bias = text_strip_suffix(&bias, ")") && text_to_i64(bias, &minutes) &&
                       minutes >= -MAX_BIAS_MINUTES && minutes <= MAX_BIAS_MINUTES;
    header->bias_minutes = header->has_bias ? (int32_t)minutes : 0;
}

static const struct buffer *unquote(struct sheet_cell cell, struct buffer *name)
{
    buffer_truncate(name, 0);
    for (size_t i = 0; i < cell.text.size; i++) {
        char byte = cell.text.data[i];

        buffer_add_byte(name, (char)((uint8_t)byte < ' ' ? ' ' : byte));
        i += cell.is_quoted &&
             bytes_start_with(bytes_from_text(text_skip(cell.text, i)), TEXT_OF("\"\""));
    }
    return name;
}

/* The time is under the mark. Without one, it is in the first column that has another name than a
 * path, or else in the one before the first path. */
static bool add_column(struct text_header *header, const struct buffer *heading, struct grid *grid,
                       struct error *err)
{
    struct text name = heading->failed ? (struct text){0} : buffer_text(heading);
    size_t index = header->column_count;
    bool has_time = header->time_column < index;
    struct path path;

    if (index == MAX_COLUMNS)
        return error_set(err, "more than the limit of %d columns", MAX_COLUMNS);
    if (!ARRAY_RESERVE(header->columns, header->column_capacity, index + 1))
        return error_no_memory(err);
    header->columns[header->column_count++] = heading->failed ? COLUMN_LONG : COLUMN_OTHER;
    if (path_parse(name, &path, err)) {
        if (!has_time && index > 0 && header->needed_count == 0)
            header->time_column = index - 1;
        header->needed_count = index + 1;
        return grid_place(grid, path, &header->columns[index], err);
    }
    if (is_mark(name))
        read_bias(header, name);
    if (is_mark(name) || (!has_time && name.size > 0))
        header->time_column = index;
    return true;
}

bool text_header_read(struct text_header *header, struct text row, char separator,
                      struct grid *grid, struct error *err)
{
    struct sheet_row cells = {row, separator};
    struct buffer name = {.limit = PATH_MAX_SIZE};
    bool is_read = true;

    *header = (struct text_header){separator, text_strip_prefix(&row, "\"(PDH-"),
                                   .columns = header->columns, .time_column = SIZE_MAX,
                                   .column_capacity = header->column_capacity};
    for (struct sheet_cell cell; is_read && sheet_next_cell(&cells, &cell);)
        is_read = add_column(header, unquote(cell, &name), grid, err);
    buffer_release(&name);
    if (!is_read)
        return false;
    if (header->time_column == SIZE_MAX)
        return error_set(err, "the header has no column for the time");
    header->columns[header->time_column] = COLUMN_TIME;
    if (header->needed_count <= header->time_column)
        header->needed_count = header->time_column + 1;
    return true;
}

void text_header_release(struct text_header *header)
{
    free(header->columns);
}
