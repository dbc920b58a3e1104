/* What a binary log's samples hold, by its definitions: one item for each path that was logged.
 * Paths of one object and host are gathered under one schema. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "formats/perf_schemas.h"

enum { BLG_MAX_PATHS = 1000000 };

#define BLG_NO_PATH UINT32_MAX

struct blg_path {
    struct text host, object, counter;
    struct text instance;            /* with its parent, if it has one; empty for none */
    uint32_t number;                 /* the n of `#n` */
    const struct counter_type *type; /* NULL for what has no value, and for a whole object */
    uint64_t frequency;
    bool is_whole_object;
    uint32_t column; /* in its object's schema */
    uint32_t next;   /* the next path of its object */
};

struct blg_object {
    const struct schema *schema; /* NULL for a whole object: its samples describe it */
    uint32_t first, last;        /* of its paths */
};

/* A zeroed struct is empty. */
struct blg_layout {
    struct blg_path *paths;
    size_t path_count;
    struct blg_object *objects;
    size_t object_count;

    /* Private. */
    size_t path_capacity, object_capacity;
    struct buffer texts;
};

void blg_layout_release(struct blg_layout *layout);
/* Replaces it with what a message of definitions says. On failure it is empty. */
bool blg_layout_load(struct blg_layout *layout, struct bytes message, struct perf_schemas *schemas,
                     struct error *err);
