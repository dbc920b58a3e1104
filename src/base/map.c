/* Open addressing with linear probing. The capacity is a power of two, at most 3/4 full. */
#include "base/map.h"

#include "base/array.h"
#include "base/compiler.h"
#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8, MAX_SLOTS_A_KEY = 1024, CACHED_SLOTS = 16384 };

struct map_slot {
    uint64_t key;
    uint32_t value;
    bool is_used;
};

static size_t home_of(const struct map *map, uint64_t key)
{
    return (size_t)hash_number(key) & (map->capacity - 1);
}

/* The key's slot, or the free one where it would go. */
static size_t find(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);

    while (map->slots[at].is_used && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return at;
}

static bool grow(struct map *map)
{
    struct map grown = {.count = map->count};
    size_t capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;

    /* Not calloc: a fresh page that is read before it is written faults twice. */
    if (!ARRAY_RESERVE(grown.slots, grown.capacity, capacity))
        return false;
    assert(grown.slots && grown.capacity == capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].is_used)
            grown.slots[find(&grown, map->slots[i].key)] = map->slots[i];
    }
    free(map->slots);
    *map = grown;
    return true;
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

void map_clear(struct map *map)
{
    /* Else one vast filling would slow every small one after it. */
    if (map->count > 0 && map->count < map->capacity / MAX_SLOTS_A_KEY)
        map_release(map);
    if (map->count > 0)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

bool map_get(const struct map *map, uint64_t key, uint32_t *value)
{
    if (map->count == 0)
        return false;

    const struct map_slot *slot = &map->slots[find(map, key)];
    if (slot->is_used && value)
        *value = slot->value;
    return slot->is_used;
}

void map_prefetch(const struct map *map, const uint64_t *keys, size_t count)
{
    for (size_t i = 0; map->capacity > CACHED_SLOTS && i < count; i++)
        PREFETCH(&map->slots[home_of(map, keys[i])]);
}

bool map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 4 * 3 && !map_get(map, key, NULL) && !grow(map))
        return false;

    struct map_slot *slot = &map->slots[find(map, key)];
    map->count += !slot->is_used;
    *slot = (struct map_slot){key, value, true};
    return true;
}

void map_remove(struct map *map, uint64_t key)
{
    if (!map_get(map, key, NULL))
        return;

    size_t mask = map->capacity - 1;
    size_t hole = find(map, key);

    /* A later key moves into the hole if its search passes through it. */
    for (size_t at = (hole + 1) & mask; map->slots[at].is_used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].is_used = false;
    map->count--;
}
