/* Notices that time has not simply passed between two rounds: the clock was set, the machine slept,
 * or the program was held up. Loop thread only. */
#pragma once
#include "base/log.h"
#include "os/clock.h"

struct lapses {
    struct clock_pair clocks;
    uint64_t asleep_ns;
};

struct lapses lapses_now(void);
/* Logs each lapse of 5 s or more, and gives how many milliseconds the machine slept in one.
 * `missed_ms` is what the schedule has just had to skip. */
uint64_t lapses_note(struct lapses *last, struct lapses now, uint64_t missed_ms, struct log *log);
