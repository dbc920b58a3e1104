/* When rounds are due. Each interval counts from one shared start on a monotonic clock, so rounds
 * do not drift, and intervals that divide each other fall together. */
#pragma once
#include "model/selection.h"

struct schedule {
    uint64_t start_ms;
    uint64_t last_ms; /* every tick up to here has been taken or missed; at first, start_ms */
};

struct tick {
    uint64_t due_ms;
    uint32_t intervals; /* empty when there is no round to run now */
    uint64_t missed;    /* rounds of the shortest interval that were passed over */
};

uint64_t schedule_next_ms(const struct schedule *schedule, const struct selection *selection);

/* Takes all that has come due by now. After a stall nothing is made up for, and a round that is
 * more than half its interval late is missed too: the next one would measure only a sliver. */
struct tick schedule_take(struct schedule *schedule, const struct selection *selection,
                          uint64_t now_ms);
