#include "sources/linux/roster.h"

#include "base/hash.h"

struct listed {
    bool is_taken; /* since the last sweep */
    max_align_t item[];
};

void roster_release(struct roster *roster)
{
    keyed_list_release(&roster->listed);
}

void *roster_take(struct roster *roster, struct text name)
{
    uint64_t key = hash_text(name);
    struct listed *listed = keyed_list_find(&roster->listed, key);

    if (!listed && roster->listed.count < ROSTER_MAX_ITEMS)
        listed = keyed_list_add(&roster->listed, key, sizeof *listed + roster->item_size);
    if (!listed)
        return NULL;
    listed->is_taken = true;
    return listed->item;
}

static bool was_taken(void *context, void *item)
{
    struct listed *listed = item;
    bool is_taken = listed->is_taken;

    (void)context;
    listed->is_taken = false;
    return is_taken;
}

void roster_sweep(struct roster *roster)
{
    keyed_list_sweep(&roster->listed, was_taken, NULL);
}
