/* Schemas for objects that Windows describes at run time, each made once. A zeroed struct has none.
 */
#pragma once
#include "base/error.h"
#include "base/map.h"
#include "model/schema.h"

enum { PERF_SCHEMAS_MAX = 8192, PERF_SCHEMAS_MAX_BYTES = 64 << 20 };

struct perf_schemas {
    /* Private. */
    struct schema **all;
    size_t count;
    size_t capacity;
    size_t bytes;
    struct map by_content;
};

/* Frees every schema. */
void perf_schemas_release(struct perf_schemas *schemas);

/* The lasting copy of a draft: the same one for drafts that differ at most in their help. It
 * allocates only for a new one, and gives NULL past a limit.
 *
 * Any text of the draft may be NULL. In the copy, what has no name is named by its index, a second
 * counter of one name is `Name#1`, and units are guessed from the names. */
const struct schema *perf_schemas_intern(struct perf_schemas *schemas, const struct schema *draft,
                                         struct error *err);
