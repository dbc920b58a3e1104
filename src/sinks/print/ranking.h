/* The highest few of many values, for --top. Start one as `{.limit = N}`. */
#pragma once

#include <stddef.h>

enum { RANKING_MAX = 1000 };

struct rank {
    double value;
    size_t item;
};

struct ranking {
    size_t limit; /* from 1 to RANKING_MAX */
    size_t count;
    struct rank ranks[RANKING_MAX]; /* the highest first; of equals, the first that was offered */
};

/* NAN has no rank. */
void ranking_offer(struct ranking *ranking, double value, size_t item);
