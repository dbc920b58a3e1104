/* Joins columns of cells into a frame's rows. PDH gives one counter at a time, as a list of
 * instances' names in which namesakes are told apart only by their order: so the n-th `svchost` of
 * one column is the n-th of every other. A zeroed struct is empty, and it keeps its memory. */
#pragma once
#include "formats/perf_rows.h"

struct columns {
    /* Private. */
    size_t width;
    size_t column;
    struct column_row *rows;
    size_t row_count;
    size_t row_capacity;
    struct cell *cells;
    size_t cell_capacity;
    size_t dropped;
    struct buffer names;
    struct map namesakes; /* how many of each name this column has had */
    struct map by_key;
};

void columns_release(struct columns *columns);

/* For a frame: reset; begin each column and add its cells, absent ones too; then fill. */
void columns_reset(struct columns *columns, size_t counter_count);
void columns_begin(struct columns *columns, size_t counter);
/* The name is "instance" or "parent/instance". */
void columns_add(struct columns *columns, struct text name, struct cell cell);
/* For the one instance `name#number`, whose namesakes need not be there. */
void columns_put(struct columns *columns, struct text name, uint32_t number, struct cell cell);
/* An instance without any cell has gone, and gets no row. */
void columns_fill(const struct columns *columns, struct perf_rows *rows, struct frame *frame);
