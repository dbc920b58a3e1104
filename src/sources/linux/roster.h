/* What a source remembers of each thing that a file lists, for as long as it is listed. Start one
 * as `{.item_size = N}`. */
#pragma once
#include "base/error.h"
#include "base/keyed_list.h"
#include "base/text.h"

enum { ROSTER_MAX_ITEMS = 65536 };

struct roster {
    size_t item_size;

    /* Private. */
    struct keyed_list listed;
    bool has_refused;
};

void roster_release(struct roster *roster);

/* The item of that name, zeroed if it is new. NULL past the limit, and when out of memory. */
void *roster_take(struct roster *roster, struct text name);
/* Forgets the items that were not taken since the last sweep. False if any found no room. */
bool roster_sweep(struct roster *roster, struct error *err);
