/* Counts the processes of a proc root. The kernel has no such figure, and listing them takes a
 * microsecond each. But it adds the machine's processes to the links of the root's folder, so where
 * we see them all, one listing a minute tells how many of the links are something else. */
#pragma once
#include "base/error.h"

#include <stdint.h>

/* Start as `{0}`. It holds nothing that needs releasing. */
struct census {
    /* Private. */
    uint64_t other_links;
    uint64_t valid_until; /* a proc_clock */
};

/* The root is the same every time, and `now` is a proc_clock. */
bool census_take(struct census *census, const char *root, uint64_t now, uint64_t *count,
                 struct error *err);
