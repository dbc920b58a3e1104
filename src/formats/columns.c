#include "formats/columns.h"

#include "base/array.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 256 << 20 };

struct column_row {
    size_t name_at;
    size_t name_size;
    bool has_cell;
};

void columns_release(struct columns *columns)
{
    free(columns->rows);
    free(columns->cells);
    buffer_release(&columns->names);
    map_release(&columns->namesakes);
    map_release(&columns->by_key);
    *columns = (struct columns){0};
}

void columns_reset(struct columns *columns, size_t counter_count)
{
    columns->width = counter_count;
    columns->row_count = 0;
    columns->dropped = 0;
    columns->names.limit = MAX_NAME_BYTES;
    buffer_truncate(&columns->names, 0);
    map_clear(&columns->by_key);
}

void columns_begin(struct columns *columns, size_t counter)
{
    columns->column = counter;
    map_clear(&columns->namesakes);
}

static bool add_row(struct columns *columns, uint64_t key, struct text name, uint32_t suffix)
{
    size_t row = columns->row_count;
    size_t name_at = columns->names.size;

    buffer_add(&columns->names, name);
    if (suffix > 0)
        buffer_add_format(&columns->names, "#%" PRIu32, suffix);
    if (row == FRAME_MAX_ROWS || columns->names.failed ||
        !ARRAY_RESERVE(columns->rows, columns->row_capacity, row + 1) ||
        !ARRAY_RESERVE(columns->cells, columns->cell_capacity, (row + 1) * columns->width) ||
        !map_put(&columns->by_key, key, (uint32_t)row))
        return false;
    memset(columns->cells + row * columns->width, 0, columns->width * sizeof *columns->cells);
    columns->rows[columns->row_count++] =
        (struct column_row){name_at, columns->names.size - name_at, false};
    return true;
}

/* The name and the suffix are for a row that is new. */
static void set_cell(struct columns *columns, uint64_t key, struct text name, uint32_t suffix,
                     struct cell cell)
{
    uint32_t row = (uint32_t)columns->row_count;

    if (!map_get(&columns->by_key, key, &row) && !add_row(columns, key, name, suffix)) {
        columns->dropped++;
    } else if (cell.is_present) {
        columns->cells[row * columns->width + columns->column] = cell;
        columns->rows[row].has_cell = true;
    }
}

void columns_add(struct columns *columns, struct text name, struct cell cell)
{
    uint64_t name_hash = hash_text_lower(name);
    uint32_t number = 0;

    map_get(&columns->namesakes, name_hash, &number);
    if (map_put(&columns->namesakes, name_hash, number + 1))
        set_cell(columns, hash_pair(name_hash, number), name, 0, cell);
    else
        columns->dropped++;
}

void columns_put(struct columns *columns, struct text name, uint32_t number, struct cell cell)
{
    set_cell(columns, hash_pair(hash_text_lower(name), number), name, number, cell);
}

static struct perf_row split_name(struct text name)
{
    size_t slash = text_find(name, '/');

    if (slash == 0 || slash == name.size)
        return (struct perf_row){.name = name};
    return (struct perf_row){.name = text_skip(name, slash + 1), .parent = text_head(name, slash)};
}

void columns_fill(const struct columns *columns, struct perf_rows *rows, struct frame *frame)
{
    size_t clues[PERF_CLUE_COUNT];
    bool has_clue[PERF_CLUE_COUNT];

    for (enum perf_clue clue = 0; clue < PERF_CLUE_COUNT; clue++)
        has_clue[clue] = perf_rows_find_clue(frame->schema, clue, &clues[clue]);
    for (size_t i = 0; i < columns->row_count; i++) {
        const struct column_row *stored = &columns->rows[i];
        const struct cell *cells = columns->cells + i * columns->width;
        struct perf_row instance = split_name(
            text_head(text_skip(buffer_text(&columns->names), stored->name_at), stored->name_size));

        if (!stored->has_cell)
            continue;
        for (enum perf_clue clue = 0; clue < PERF_CLUE_COUNT; clue++)
            instance.clues[clue] = has_clue[clue] ? cells[clues[clue]].value : 0;

        size_t row = perf_rows_add(rows, frame, &instance);
        for (size_t counter = 0; counter < columns->width; counter++)
            frame_set_cell(frame, row, counter, cells[counter]);
    }
    frame->dropped_rows += columns->dropped;
    perf_rows_finish(rows, frame);
}
