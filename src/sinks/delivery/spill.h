/* The disk side of one queue: it decides when batches go to the spool and when they come back.
 * For queue.c alone. Loop thread only. */
#pragma once
#include "sinks/delivery/recent.h"
#include "sinks/sink.h"

/* A queue's batches in memory, from old to new. What is only on disk lies between head and fresh.
 * A batch of the first three may be on disk as well; then it has a spool_end. */
struct lanes {
    struct recent recent; /* acknowledged, and kept in case the connection breaks */
    struct backlog taken; /* being sent */
    struct backlog head;  /* put back, or read from disk */
    struct backlog fresh; /* as they were pushed; has the limit, and the spare memory */
};

struct spill_owner {
    const char *name;
    struct lanes *lanes;
    void (*on_ready)(void *context); /* there may be more to take */
    /* With the number of values that it leaves on disk, and that it has ever dropped. */
    void (*on_closed)(void *context, uint64_t kept, uint64_t dropped);
    void *context;
    bool needs_order;
};

struct spill;

/* For a context with a spool. What the owner points to is borrowed until on_closed. NULL when out
 * of memory. */
struct spill *spill_open(const struct spill_owner *owner, const struct sink_context *context);
/* Stores head and fresh, and leaves in them what it could not. The other lanes must be empty. */
void spill_close(struct spill *spill);

/* Call it when the lanes have changed. While all is well it makes no system call. */
void spill_tend(struct spill *spill);
void spill_set_flowing(struct spill *spill, bool is_flowing);
/* For a sender that has found the head empty: whether fresh is next. If not, on_ready follows. */
bool spill_lets_pass(struct spill *spill);

/* Values that are in none of the lanes. */
uint64_t spill_queued(const struct spill *spill);
uint64_t spill_dropped(const struct spill *spill);
/* NULL if there has been none. */
const struct mishap *spill_last_error(const struct spill *spill);
