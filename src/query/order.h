/* Sorts numbers that stand for something else. Start one as `{0}`. */
#pragma once
#include "query/stage.h"

struct order {
    uint32_t *items;
    uint32_t *spare; /* as large, and free for any use between sorts */
    size_t capacity, spare_capacity;
};

struct ordering {
    int (*compare)(const void *context, uint32_t a, uint32_t b);
    const void *context;
};

void order_release(struct order *order);
bool order_reserve(struct order *order, size_t count, struct budget *budget);
/* Equal items keep their order. False if the run may not go on. Allocates nothing. */
bool order_sort(struct order *order, size_t count, struct ordering ordering, struct query_run *run);
