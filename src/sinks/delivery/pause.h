/* How long to wait before posting again. */
#pragma once
#include "base/text.h"

enum {
    PAUSE_FIRST_MS = 250,
    PAUSE_LONGEST_MS = 5000,         /* so that a recovery is soon noticed */
    PAUSE_LONGEST_ASKED_MS = 300000, /* whatever a receiver says */
    PAUSE_FIRST_THROTTLED_MS = 20000,
    PAUSE_LONGEST_THROTTLED_MS = 3600000,
};

/* Doubles with each failure in a row, from 1. `chance` is any random number: it takes up to half
 * off, so that a fleet does not come back all at once. */
uint64_t pause_after_failures(unsigned failures, uint64_t chance);
/* Likewise, for a receiver that is well and wants less. */
uint64_t pause_after_throttling(unsigned times, uint64_t chance);
/* What a Retry-After header asks for, in seconds or as a date. 0 for anything else. */
uint64_t pause_asked_for(struct text retry_after, int64_t now_ns);
