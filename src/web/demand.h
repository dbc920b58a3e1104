/* The paths that pages have asked `tacho view` to collect, besides those of its command line. Start
 * as `{0}`. Loop thread only. */
#pragma once
#include "model/selection.h"

enum {
    DEMAND_MAX_PATHS = 512,
    DEMAND_LINGER_MS = 30000, /* so that a page that is reloaded leaves no gap */
};

/* Private. */
struct demand {
    struct demand_wish *wishes;
    size_t count;
    size_t capacity;
    bool has_changed;
};

void demand_release(struct demand *demand);

/* Asks for the path until DEMAND_LINGER_MS from now. At the limit, one that has not been asked for
 * at this moment gives way; false if there is none. */
bool demand_ask(struct demand *demand, struct path path, uint64_t now_ms);

/* Forgets the paths whose time is up. If they have changed since the last call, gives the base
 * with them at its shortest interval, for the caller to release. Else NULL. */
struct selection *demand_review(struct demand *demand, const struct selection *base,
                                uint64_t now_ms);
/* Whether there is nothing left to review. */
bool demand_is_settled(const struct demand *demand);
