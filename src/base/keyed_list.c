#include "base/keyed_list.h"

#include "base/array.h"

#include <assert.h>
#include <stdlib.h>

void keyed_list_release(struct keyed_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].item);
    free(list->entries);
    map_release(&list->positions);
    *list = (struct keyed_list){0};
}

void *keyed_list_find(const struct keyed_list *list, uint64_t key)
{
    uint32_t position;

    return map_get(&list->positions, key, &position) ? list->entries[position].item : NULL;
}

void *keyed_list_add(struct keyed_list *list, uint64_t key, size_t size)
{
    void *item = calloc(1, size);

    if (!item || !ARRAY_RESERVE(list->entries, list->capacity, list->count + 1) ||
        !map_put(&list->positions, key, (uint32_t)list->count)) {
        free(item);
        return NULL;
    }
    list->entries[list->count++] = (struct keyed_entry){key, item};
    assert(list->positions.count == list->count);
    return item;
}

void keyed_list_sweep(struct keyed_list *list, bool (*stays)(void *context, void *item),
                      void *context)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        struct keyed_entry entry = list->entries[i];

        if (!stays(context, entry.item)) {
            map_remove(&list->positions, entry.key);
            free(entry.item);
            continue;
        }
        if (kept != i)
            map_put(&list->positions, entry.key, (uint32_t)kept);
        list->entries[kept++] = entry;
    }
    list->count = kept;
}
