#include "query/budget.h"

#include "base/array.h"
#include "base/quantity.h"
#include "query/scalar.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAP_SLOT_SIZE = 16,
    ALIGNMENT = 8,
    FIRST_CHUNK = 1024,
    MAX_CHUNK = 256 * 1024, /* unless one thing is larger */
};

struct arena_chunk {
    struct arena_chunk *next;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

static bool charge(struct budget *budget, size_t size)
{
    budget->used += size;
    return budget->used <= budget->limit ||
           budget_fail(budget, "the query needs more than its memory limit of %s",
                       quantity_size(budget->limit).string);
}

bool budget_reserve(struct budget *budget, void *items_address, size_t *capacity, size_t count,
                    size_t item_size)
{
    if (count <= *capacity)
        return true;
    /* What is asked for is charged before it is taken, and the room to spare afterwards. */
    if (!charge(budget, (count - *capacity) * item_size))
        return false;
    if (!array_reserve(items_address, capacity, count, item_size))
        return budget_fail(budget, "out of memory");
    return charge(budget, (*capacity - count) * item_size);
}

bool budget_put(struct budget *budget, struct map *map, uint64_t key, uint32_t value)
{
    size_t capacity = map->capacity;

    if (!map_put(map, key, value))
        return budget_fail(budget, "out of memory");
    return charge(budget, (map->capacity - capacity) * MAP_SLOT_SIZE);
}

void budget_clear(struct budget *budget, struct map *map)
{
    size_t capacity = map->capacity;

    map_clear(map);
    budget->used -= (capacity - map->capacity) * MAP_SLOT_SIZE;
}

void arena_release(struct arena *arena)
{
    while (arena->first) {
        struct arena_chunk *chunk = arena->first;

        arena->first = chunk->next;
        free(chunk);
    }
    arena_reset(arena);
}

void arena_reset(struct arena *arena)
{
    arena->current = arena->first;
    arena->used = 0;
}

/* Moves on to the next chunk that has room, which may be a new one. */
static bool move_on(struct arena *arena, size_t size)
{
    struct arena_chunk **link = arena->current ? &arena->current->next : &arena->first;

    while (*link && (*link)->size < size)
        link = &(*link)->next;
    if (!*link) {
        size_t room = arena->current ? arena->current->size * 2 : FIRST_CHUNK;

        room = room < MAX_CHUNK ? room : MAX_CHUNK;
        room = room > size ? room : size;
        if (!charge(arena->budget, room))
            return false;
        *link = malloc(sizeof **link + room);
        if (!*link)
            return budget_fail(arena->budget, "out of memory");
        (*link)->next = NULL;
        (*link)->size = room;
    }
    arena->current = *link;
    arena->used = 0;
    return true;
}

void *arena_take(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if ((!arena->current || size > arena->current->size - arena->used) && !move_on(arena, size))
        return NULL;
    arena->used += size;
    return arena->current->bytes + arena->used - size;
}

void *arena_new(struct arena *arena, size_t size)
{
    void *memory = arena_take(arena, size);

    return memory ? memset(memory, 0, size) : NULL;
}

bool arena_grow(struct arena *arena, void *items_address, size_t count, size_t item_size)
{
    char *items;

    /* The room is a power of two, so it is full when the count is one. */
    memcpy(&items, items_address, sizeof items);
    if ((count & (count - 1)) == 0) {
        char *grown = arena_take(arena, (count ? count * 2 : 1) * item_size);

        if (!grown)
            return false;
        items = count ? memcpy(grown, items, count * item_size) : grown;
        memcpy(items_address, &items, sizeof items);
    }
    memset(items + count * item_size, 0, item_size);
    return true;
}

struct text arena_copy(struct arena *arena, struct text text)
{
    char *copy = text.size > 0 ? arena_take(arena, text.size + 1) : NULL;

    if (!copy)
        return TEXT_OF("");
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (struct text){copy, text.size};
}

struct value arena_keep(struct arena *arena, struct value value)
{
    if (scalar_has_text(value))
        value.text = arena_copy(arena, value.text);
    return value;
}
