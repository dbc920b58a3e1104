/* The machine's two clocks. Any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Since 1970, in UTC. It can step either way: label things with it, and never schedule by it. */
int64_t clock_utc_ns(void);
/* Since some moment in the past. It never steps. */
uint64_t clock_monotonic_ns(void);
/* How much that has missed while the machine slept. Only its growth means anything. On Windows the
 * monotonic clock misses nothing. */
uint64_t clock_asleep_ns(void);

/* Both clocks at one moment. */
struct clock_pair {
    int64_t utc_ns;
    uint64_t monotonic_ns;
};

/* Whether UTC was set between the two, rather than gently steered. */
bool clock_was_set(struct clock_pair before, struct clock_pair after);
