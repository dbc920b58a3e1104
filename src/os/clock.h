/* The machine's two clocks. Any thread. */
#pragma once

#include <stdint.h>

/* Since 1970, in UTC. It can step either way: label things with it, and never schedule by it. */
int64_t clock_utc_ns(void);
/* Since some moment in the past. It never steps. */
uint64_t clock_monotonic_ns(void);
