/* The points of one series in the chunk that is being written, each as its difference from the
 * one before: a byte or a few. Start one as `{0}`. */
#pragma once
#include "history/format.h"

struct strand {
    struct point last;
    uint32_t size; /* of its bytes */
    uint32_t mark; /* where those after the mark begin */

    /* Private. */
    char *bytes;
    uint32_t capacity;
    uint8_t lanes; /* a bit for each that was ever not 0 */
};

/* Points by lane, with room for a chunk's. */
struct sheet {
    size_t count;
    unsigned lanes; /* a bit for each that is filled in; the others are 0 throughout */
    uint64_t numbers[LANE_COUNT][FORMAT_MAX_ROUNDS];
    double values[FORMAT_MAX_ROUNDS];
    bool has_gaps;
};

/* False when out of memory. */
bool strand_add(struct strand *strand, const struct point *point, bool is_real);
/* Gives all the points, or those after the mark, and their values. The first needs none before it.
 */
void strand_unwind(const struct strand *strand, bool is_whole, struct recipe recipe,
                   struct sheet *sheet);
/* Empties it, and frees its memory. */
void strand_clear(struct strand *strand);

/* Fills in the values of a sheet. `before` is the point before its first, or NULL. */
void sheet_cook(struct sheet *sheet, const struct point *before, struct recipe recipe);
