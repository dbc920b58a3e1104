#include "sources/linux/roster.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>

struct roster_entry {
    uint64_t key;
    void *item;
    bool is_taken;
};

void roster_release(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->entries[i].item);
    free(roster->entries);
    map_release(&roster->by_name);
    *roster = (struct roster){.item_size = roster->item_size};
}

static bool add_entry(struct roster *roster, uint64_t key)
{
    if (roster->count == ROSTER_MAX_ITEMS ||
        !ARRAY_RESERVE(roster->entries, roster->capacity, roster->count + 1))
        return false;

    void *item = calloc(1, roster->item_size);
    if (!item || !map_put(&roster->by_name, key, (uint32_t)roster->count)) {
        free(item);
        return false;
    }
    roster->entries[roster->count++] = (struct roster_entry){key, item};
    return true;
}

void *roster_take(struct roster *roster, struct text name)
{
    uint64_t key = hash_text(name);
    uint32_t index = (uint32_t)roster->count;

    if (!map_get(&roster->by_name, key, &index) && !add_entry(roster, key))
        return NULL;
    roster->entries[index].is_taken = true;
    return roster->entries[index].item;
}

void roster_sweep(struct roster *roster)
{
    for (size_t i = roster->count; i-- > 0;) {
        struct roster_entry *entry = &roster->entries[i];

        if (entry->is_taken) {
            entry->is_taken = false;
            continue;
        }
        free(entry->item);
        map_remove(&roster->by_name, entry->key);
        *entry = roster->entries[--roster->count];
        if (i < roster->count)
            map_put(&roster->by_name, entry->key, (uint32_t)i);
    }
}
