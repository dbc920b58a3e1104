/* Blocks of one size that are used again and again. Any thread.
 *
 * When all are in use the pool makes another, and it frees one that comes back while it has more
 * than its size. So a pool that is too small still works, but at malloc's price: its `Total +/sec`
 * and `Total -/sec` show how often that is paid. */
#pragma once
#include "counters.h"

#include <stdbool.h>
#include <uv.h>

/* Start one with its first five fields. */
struct pool {
    size_t block_size; /* at least that of a pointer */
    size_t size;
    struct tacho *stats;
    enum counter total_counter;
    enum counter in_use_counter;

    uv_mutex_t lock;
    struct spare *spares;
    size_t total;
};

/* Makes its blocks. False when out of memory. */
bool pool_open(struct pool *pool);
/* Every block must be back. */
void pool_close(struct pool *pool);

/* NULL when out of memory. */
void *pool_take(struct pool *pool);
/* Accepts NULL. */
void pool_give_back(struct pool *pool, void *block);
