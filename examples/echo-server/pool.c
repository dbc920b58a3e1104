#include "pool.h"

#include <stdlib.h>

struct spare {
    struct spare *next;
};

static struct spare *make_block(struct pool *pool)
{
    struct spare *block = malloc(pool->block_size);

    if (block) {
        pool->total++;
        tacho_add(pool->stats, pool->total_counter, 1);
    }
    return block;
}

static void free_block(struct pool *pool, struct spare *block)
{
    free(block);
    pool->total--;
    tacho_sub(pool->stats, pool->total_counter, 1);
}

static void keep_block(struct pool *pool, struct spare *block)
{
    block->next = pool->spares;
    pool->spares = block;
}

bool pool_open(struct pool *pool)
{
    if (uv_mutex_init(&pool->lock) < 0)
        return false;
    while (pool->total < pool->size) {
        struct spare *block = make_block(pool);

        if (!block) {
            pool_close(pool);
            return false;
        }
        keep_block(pool, block);
    }
    return true;
}

void pool_close(struct pool *pool)
{
    while (pool->spares) {
        struct spare *block = pool->spares;

        pool->spares = block->next;
        free_block(pool, block);
    }
    uv_mutex_destroy(&pool->lock);
}

void *pool_take(struct pool *pool)
{
    uv_mutex_lock(&pool->lock);
    struct spare *block = pool->spares;
    if (block)
        pool->spares = block->next;
    else
        block = make_block(pool);
    uv_mutex_unlock(&pool->lock);

    if (block)
        tacho_add(pool->stats, pool->in_use_counter, 1);
    return block;
}

void pool_give_back(struct pool *pool, void *block)
{
    if (!block)
        return;
    tacho_sub(pool->stats, pool->in_use_counter, 1);

    uv_mutex_lock(&pool->lock);
    if (pool->total > pool->size)
        free_block(pool, block);
    else
        keep_block(pool, block);
    uv_mutex_unlock(&pool->lock);
}
