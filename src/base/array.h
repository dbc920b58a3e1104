/* Growth for a plain array that is kept as a pointer and a capacity. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Makes room for `count` items; what it adds is zeroed. When out of memory it gives false and
 * changes nothing. The caller bounds count, and frees the array with free(). */
#define ARRAY_RESERVE(items, capacity, count) \
    array_reserve(&(items), &(capacity), (count), sizeof *(items))

bool array_reserve(void *items_address, size_t *capacity, size_t count, size_t item_size);
