/* Encoded batches waiting for one receiver. When it is full, the oldest give way. Start one as
 * `{.limit = N}`.
 *
 * It takes memory as it fills and gives it back as it drains, but for some spare batches, so that
 * a receiver that keeps up costs no allocation. */
#pragma once
#include "base/text.h"

enum { BACKLOG_MAX_SPARES = 32 }; /* unless more are reserved */

struct batch {
    struct batch *next; /* the next newer */
    uint64_t queued_ms;
    uint64_t spool_end; /* the position after it in the spool; 0 if it is not there */
    uint32_t values;
    uint32_t size;
    uint32_t capacity;
    bool was_sent; /* then its values count neither as waiting nor as dropped */
    char data[];
};

struct backlog {
    size_t limit; /* bytes of memory; the newest batch is kept even if it alone is more */
    struct batch *oldest;
    size_t count;
    uint64_t values;
    uint64_t values_dropped; /* so far */

    /* Private. */
    struct batch *newest;
    size_t bytes;
    struct batch *spares;
    size_t spare_count;
    size_t reserved_count;
};

/* Drops all that it holds, and frees the memory. */
void backlog_release(struct backlog *backlog);

/* Has spares ready for `count` batches of up to that size, as far as their limit and memory go. */
void backlog_stock(struct backlog *backlog, size_t count, size_t size);
/* From now on it keeps the memory for `count` batches, waiting or spare, as far as its limit goes.
 * Those that it lacks are made in that size. */
void backlog_reserve(struct backlog *backlog, size_t count, size_t size);

/* The least that a batch of this size takes of the limit. */
size_t backlog_cost(size_t size);
/* Whether a batch of this size would push out none. */
bool backlog_has_room(const struct backlog *backlog, size_t size);
/* Copies the bytes, and gives the new batch. When out of memory it is dropped, which gives NULL. */
struct batch *backlog_push(struct backlog *backlog, struct text bytes, uint32_t values,
                           uint64_t now_ms);
void backlog_mark_sent(struct backlog *backlog, struct batch *batch);
/* Removes the oldest, which has been delivered. */
void backlog_pop(struct backlog *backlog);
/* Drops those that have waited for longer. */
void backlog_expire(struct backlog *backlog, uint64_t max_age_ms, uint64_t now_ms);
/* Reorders the newest `count`, or all if there are fewer, so that those of one size follow each
 * other. Sizes that differ by a multiple of 256 stay mixed. */
void backlog_group_newest(struct backlog *backlog, size_t count);

/* These move batches without copying them, and whatever the limit. */

/* The oldest of one becomes the newest of the other. */
void backlog_move(struct backlog *from, struct backlog *to);
/* All of one go before those of the other. */
void backlog_prepend(struct backlog *from, struct backlog *to);
/* As backlog_pop, but the memory serves a later push to the other. */
void backlog_recycle(struct backlog *from, struct backlog *to);
