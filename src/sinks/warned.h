/* Which series an output has warned of, so that it names each once, and only the first few. One
 * warning covers all the counters of an instance. Start as `{0}`. */
#pragma once
#include "base/map.h"
#include "model/path.h"

enum { WARNED_MAX = 20 };

struct warned {
    struct map paths; /* private */
};

void warned_release(struct warned *warned);

/* True if a warning is due, which the caller then gives. */
bool warned_add(struct warned *warned, struct path path);
/* What that warning ends with: nothing, unless it is the last. */
const char *warned_ending(const struct warned *warned);
