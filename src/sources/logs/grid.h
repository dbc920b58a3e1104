/* Makes frames of values that come one by one with their paths, as in text logs. Every counter is a
 * COUNTER_REAL. Names are the same in any letter case. */
#pragma once
#include "model/reading.h"

enum {
    GRID_MAX_PLACES = 1000000,
    GRID_MAX_COUNTERS = 10000, /* of one object */
    GRID_MAX_LABEL_BYTES = 64 << 10,
};

struct grid;

/* NULL when out of memory. */
struct grid *grid_new(void);
/* Its schemas end here. Accepts NULL. */
void grid_free(struct grid *grid);

/* Finds the series' place, or makes one. Fails past a limit. */
bool grid_place(struct grid *grid, struct path path, uint32_t *place, struct error *err);
/* The labels of its instance, to be changed: each key and each value ends in NUL. Valid until the
 * next place is made. */
struct buffer *grid_labels(struct grid *grid, uint32_t place);

/* Whether it was set in this moment. */
bool grid_is_set(const struct grid *grid, uint32_t place);
/* NAN is a gap: the series is in the frame, and has no value. Of several values the first stays. */
void grid_set(struct grid *grid, uint32_t place, double value);

/* Each ends the moment. The first gives the reading what was set. */
void grid_hand_over(struct grid *grid, struct reading *reading);
void grid_forget(struct grid *grid);
