/* What struct tacho is. */
#pragma once
#include "lease.h"
#include "publication.h"

#include <stdatomic.h>

/* With a lock inside the process, a reader could see half of a word. */
static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "libtacho needs 64-bit atomics");

/* None of it changes while it is open, and none of it is read back from the segment. */
struct tacho {
    size_t count;
    _Atomic uint64_t *shared; /* shard 0, which any thread may add to */
    /* By lease, and NULL for the two that are no shard's number. */
    _Atomic uint64_t *shards[LEASE_REFUSED + 1];
    struct publication *publication;
    uint16_t kind_bits[]; /* for each counter, 1 << its kind */
};

/* This thread's, for tacho_last_error. */
struct reason *tacho_thread_reason(void);
