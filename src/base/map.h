/* A hash table from any 64-bit key to a 32-bit value, usually an index into its owner's array.
 * Start one as `{0}`. The owner bounds the number of keys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* Frees the memory. The map is empty and can be used again. */
void map_release(struct map *map);
/* Empties it, and keeps the memory unless that has been far too much. */
void map_clear(struct map *map);

/* value may be NULL. */
bool map_get(const struct map *map, uint64_t key, uint32_t *value);
/* Says which keys come next, so that a map too large for the cache need not wait for each. */
void map_prefetch(const struct map *map, const uint64_t *keys, size_t count);
/* False when out of memory, which cannot happen for a key that is already there. */
bool map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);
