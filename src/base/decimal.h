/* Reads decimal numbers quickly, and exactly: each becomes the nearest double. */
#pragma once
#include "base/text.h"

enum { DECIMAL_MAX_SIZE = 400 }; /* bytes; enough for any double without an exponent */

/* Reads the number that the text starts with: -12, 0.5, .5, +1.25e-005. `mark` stands for the
 * point. Returns its size, or 0 if there is none or a double cannot hold it. */
size_t decimal_read(struct text text, char mark, double *value);
