/* Finds the name that someone most likely meant. Start as `{.typed = …}` and offer each name. */
#pragma once
#include "base/text.h"

struct nearest {
    struct text typed;
    struct text name; /* the best offer so far; empty while none is near enough */
    size_t distance;
};

/* True if this is the best so far. The name is borrowed. Letter case does not count. */
bool nearest_offer(struct nearest *nearest, struct text name);
