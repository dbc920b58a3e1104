#include "agent/schedule.h"

/* The interval's latest tick that is not after at_ms. */
static uint64_t tick_before(const struct schedule *schedule, uint64_t interval_ms, uint64_t at_ms)
{
    return at_ms - (at_ms - schedule->start_ms) % interval_ms;
}

uint64_t schedule_next_ms(const struct schedule *schedule, const struct selection *selection)
{
    uint64_t next_ms = UINT64_MAX;

    for (size_t i = 0; i < selection->interval_count; i++) {
        uint64_t interval_ms = selection->intervals_ms[i];
        uint64_t due_ms = tick_before(schedule, interval_ms, schedule->last_ms) + interval_ms;

        if (due_ms < next_ms)
            next_ms = due_ms;
    }
    return next_ms;
}

struct tick schedule_take(struct schedule *schedule, const struct selection *selection,
                          uint64_t now_ms)
{
    struct tick tick = {0};

    for (size_t i = 0; i < selection->interval_count; i++) {
        uint64_t interval_ms = selection->intervals_ms[i];
        uint64_t due_ms = tick_before(schedule, interval_ms, now_ms);
        uint64_t passed =
            (due_ms - tick_before(schedule, interval_ms, schedule->last_ms)) / interval_ms;
        bool is_taken = passed > 0 && now_ms - due_ms <= interval_ms / 2;

        if (i == 0)
            tick.missed = passed - is_taken;
        if (!is_taken)
            continue;
        tick.intervals |= UINT32_C(1) << i;
        if (tick.due_ms < due_ms)
            tick.due_ms = due_ms;
    }
    schedule->last_ms = now_ms;
    return tick;
}
