/* An object of one host as a recording keeps it, once for all its chunks. */
#pragma once
#include "history/format.h"

enum { OBJECT_MAX_BYTES = 16 << 20 };

struct object {
    const char *host;
    struct schema schema;
    struct recipe *recipes; /* one a counter */
    uint64_t *keys;         /* likewise: a hash of the host, the object and that counter */
    struct buffer encoded;  /* the names point into it */

    /* Private. */
    struct counter_def *counters;
};

void object_encode(struct buffer *out, const char *host, const struct schema *schema);

/* NULL if the bytes are wrong, or memory runs out. */
struct object *object_decode(struct bytes bytes);
/* Accepts NULL. */
void object_free(struct object *object);
