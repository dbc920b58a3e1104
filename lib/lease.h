/* Which shard a thread may write to. It is the same one in every instance, and no other thread has
 * it until this one ends, so plain stores lose nothing. The next holder carries on from its sums.
 *
 * Each system has its own, and a thread_lease.h with lease_current, which gives this thread's. */
#pragma once
#include "segment.h"

enum {
    LEASE_NONE = 0, /* the thread has not asked yet */
    /* Between these two, a lease is a shard's number. */
    LEASE_REFUSED = SEGMENT_MAX_SHARDS, /* none was free */
};

/* Call it before the others, any number of times. If it fails, every lease is refused. */
void tacho_lease_prepare(void);
/* For a thread that has LEASE_NONE. It makes no system call, and never waits. */
unsigned tacho_lease_take(void);
