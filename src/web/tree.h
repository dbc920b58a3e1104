/* Gathers series into the API's tree of objects, counters and instances. Start one as `{0}`. One
 * thread at a time. */
#pragma once
#include "model/round.h"

enum {
    TREE_MAX_OBJECTS = 32768,  /* more fail it */
    TREE_MAX_INSTANCES = 2000, /* that an object lists; more are counted */
    TREE_MAX_NAMES = 1000000,  /* of all three kinds together; more fail it */
};

#define TREE_TOO_LARGE "the tree has more than the limit of 32768 objects or of 1000000 names"

struct tree {
    bool has_failed; /* as TREE_TOO_LARGE says, or for want of memory */

    /* Private. */
    struct tree_object *objects;
    size_t object_count;
    size_t object_capacity;
    struct map known; /* from the hash of a name; for an object, to its position */
};

void tree_release(struct tree *tree);

/* Copies what is new. Its context is the tree, so that it can be a visitor of series; it gives
 * false once the tree has failed. */
bool tree_add(void *context, const struct series *series);
/* Adds the JSON object, in the order of tree_add. The buffer fails if the tree has. */
void tree_write(const struct tree *tree, struct buffer *json);
