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
    if (!listed) {
        roster->has_refused = true;
        return NULL;
    }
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

bool roster_sweep(struct roster *roster, struct error *err)
{
    bool has_refused = roster->has_refused;
    bool is_full = roster->listed.count == ROSTER_MAX_ITEMS;

    roster->has_refused = false;
    keyed_list_sweep(&roster->listed, was_taken, NULL);
    if (has_refused && is_full)
        return error_set(err, "more than the limit of %d", ROSTER_MAX_ITEMS);
    return !has_refused || error_no_memory(err);
}
