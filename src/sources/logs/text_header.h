/* The row of a PerfMon text log that names its columns. */
#pragma once
#include "sources/logs/grid.h"

/* What a column is, when it is no place in the grid. */
enum { COLUMN_OTHER = GRID_MAX_PLACES, COLUMN_LONG, COLUMN_OTHER_NAMED, COLUMN_TIME };

/* Start one as `{0}`. */
struct text_header {
    char separator;
    bool is_perfmons; /* it starts as PerfMon writes it: "(PDH- */
    bool has_bias;
    int32_t bias_minutes; /* UTC is the local time and this */
    uint32_t *columns;
    size_t column_count;
    size_t needed_count; /* up to the last that is a counter or the time */
    size_t time_column;

    /* Private. */
    size_t column_capacity;
};

/* If the line is a header, or the first line of one, this is what parts its cells; else 0. */
char text_header_separator(struct text line);
/* Gives each path a place. Fails past a limit. */
bool text_header_read(struct text_header *header, struct text row, char separator,
                      struct grid *grid, struct error *err);
void text_header_release(struct text_header *header);
