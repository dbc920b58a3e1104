/* A run of 64-bit numbers in few bytes. How many there are is kept elsewhere. */
#pragma once
#include "history/format.h"

/* Adds from 1 to FORMAT_MAX_ROUNDS numbers, which it may overwrite. Reals are doubles' bits, and
 * every one of those is kept. */
void column_add(struct buffer *out, uint64_t *numbers, size_t count, bool are_real);

/* Reads a column from the start on. When the bytes are wrong it gives some number, and its cursor
 * fails. */
struct column_reader {
    struct cursor cursor;

    /* Private. */
    uint64_t number;
    uint64_t step;
    uint64_t scale;
    uint64_t zeros; /* residuals of 0 that are still to come */
    uint8_t coding;
    uint8_t decimals;
};

struct column_reader column_begin(struct bytes column);
uint64_t column_next(struct column_reader *reader);

/* All at once, which is quicker. False if the bytes are wrong. */
bool column_read(struct bytes column, uint64_t *numbers, size_t count);
