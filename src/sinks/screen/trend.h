/* A series' past in a fixed space, for its sparkline: either its latest values, or all of a file's
 * time in cells that grow longer as the file goes on. A cell is NAN where there is no value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    TREND_MAX_COLUMNS = 60,
    TREND_RECENT_CELLS = TREND_MAX_COLUMNS,
    TREND_WHOLE_CELLS = 4 * TREND_MAX_COLUMNS,
};

struct trend {
    float *cells;
    size_t cell_count;

    /* Of the latest sample, for trend_place. */
    bool has_sample;
    double value, position, step;
};

/* False when out of memory. */
bool trend_init(struct trend *trend, size_t cell_count);
void trend_release(struct trend *trend);

/* For the latest values. The first moves the others back, and the second replaces the newest. */
void trend_push(struct trend *trend, double value);
void trend_amend(struct trend *trend, double value);

/* For a whole file. The position is in cells, and less than their count. A value reaches halfway
 * to its neighbours, but not across a hole in their rhythm. A cell keeps its highest. */
void trend_place(struct trend *trend, double position, double value);
/* Makes the cells twice as long, which halves every position. */
void trend_halve(struct trend *trend);

/* The highest of that many cells, from the first. */
float trend_peak(const struct trend *trend, size_t first, size_t count);
