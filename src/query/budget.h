/* The memory that a query may use, and the first thing that went wrong with it. Start one as
 * `{.limit = N}`.
 *
 * A failure stays, so code that computes may go on with a stand-in, as long as whoever passes the
 * result on looks first. Nothing is given back before the end: memory is kept and used again. */
#pragma once
#include "base/error.h"
#include "base/map.h"
#include "model/value.h"

struct budget {
    size_t limit;
    size_t used;
    bool has_failed;
    struct error cause;
};

/* budget_fail(budget, format, …) keeps the first cause, and evaluates to false. */
#define budget_fail(budget, ...) \
    ((budget)->has_failed        \
         ? false                 \
         : ((budget)->has_failed = true, error_set(&(budget)->cause, __VA_ARGS__)))

/* As ARRAY_RESERVE, map_put and map_clear. */
#define BUDGET_RESERVE(budget, items, capacity, count) \
    budget_reserve(budget, &(items), &(capacity), count, sizeof *(items))
bool budget_reserve(struct budget *budget, void *items_address, size_t *capacity, size_t count,
                    size_t item_size);
bool budget_put(struct budget *budget, struct map *map, uint64_t key, uint32_t value);
void budget_clear(struct budget *budget, struct map *map);

/* Many small things that go together. Start one as `{.budget = …}`. */
struct arena {
    struct budget *budget;
    struct arena_chunk *first, *current;
    size_t used; /* of the current chunk */
};

void arena_release(struct arena *arena);
/* Forgets all that it holds, and keeps the memory. */
void arena_reset(struct arena *arena);

/* Room for `count` items, or NULL. Only the second zeroes them. */
#define ARENA_TAKE(arena, type, count) ((type *)arena_take(arena, (count) * sizeof(type)))
#define ARENA_NEW(arena, type, count) ((type *)arena_new(arena, (count) * sizeof(type)))
void *arena_take(struct arena *arena, size_t size);
void *arena_new(struct arena *arena, size_t size);

/* For an array that grows one item at a time: makes room for items[count], which is zeroed. */
#define ARENA_GROW(arena, items, count) arena_grow(arena, &(items), count, sizeof *(items))
bool arena_grow(struct arena *arena, void *items_address, size_t count, size_t item_size);

/* A copy that ends in NUL. On failure, the empty text. */
struct text arena_copy(struct arena *arena, struct text text);
/* The value, with a copy of any text that it has. */
struct value arena_keep(struct arena *arena, struct value value);
