/* Items in the order of their coming, each found by a key. An item keeps its address until it is
 * dropped. Start one as `{0}`. The owner bounds the number of items. */
#pragma once
#include "base/map.h"

struct keyed_list {
    size_t count;

    /* Private. */
    struct keyed_entry {
        uint64_t key;
        void *item;
    } * entries;
    size_t capacity;
    struct map positions;
};

/* Frees the items too. The list is empty and can be used again. */
void keyed_list_release(struct keyed_list *list);

static inline void *keyed_list_at(const struct keyed_list *list, size_t position)
{
    return list->entries[position].item;
}

/* NULL if there is none. */
void *keyed_list_find(const struct keyed_list *list, uint64_t key);
/* A zeroed item of that size, for a key that has none yet. NULL when out of memory. */
void *keyed_list_add(struct keyed_list *list, uint64_t key, size_t size);
/* Asks of each item, in order, whether it stays, and frees those that do not. `stays` must not use
 * the list. */
void keyed_list_sweep(struct keyed_list *list, bool (*stays)(void *context, void *item),
                      void *context);
