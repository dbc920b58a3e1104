/* Copies of the batches that were sent last, in a ring that is allocated once. */
#pragma once
#include "sinks/delivery/backlog.h"

struct recent {
    struct batch *oldest; /* linked by `next` */

    /* Private. */
    struct batch *newest;
    char *ring;
    size_t size;
};

/* A size of 0 keeps nothing. False when out of memory. */
bool recent_init(struct recent *recent, size_t size);
void recent_release(struct recent *recent);

/* The oldest give way. */
void recent_add(struct recent *recent, const struct batch *batch);
/* Moves them all to the front of the backlog, marked as sent, whatever its limit. */
void recent_rewind(struct recent *recent, struct backlog *backlog, uint64_t now_ms);
