/* What struct tacho is. */
#pragma once
#include "publication.h"

#include <stdatomic.h>

/* With a lock inside the process, a reader could see half of a word. */
static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "libtacho needs 64-bit atomics");

/* None of it changes while it is open, and none of it is read back from the segment. */
struct tacho {
    _Atomic uint64_t *words; /* of shard 0, which all threads share; the others follow */
    size_t shard_words;
    size_t count;
    struct publication *publication;
    uint16_t kind_bits[]; /* for each counter, 1 << its kind */
};

/* This thread's, for tacho_last_error. */
struct reason *tacho_thread_reason(void);
