#include "agent/lapses.h"

#include "base/calendar.h"
#include "base/quantity.h"

/* Less is not worth a line: some virtual machines set their clock by a second all day long. */
enum { NOTABLE_MS = 5000 };

struct lapses lapses_now(void)
{
    return (struct lapses){{clock_utc_ns(), clock_monotonic_ns()}, clock_asleep_ns()};
}

static void tell(struct log *log, const char *what, int64_t ms)
{
    if (ms >= NOTABLE_MS)
        log_say(log, LOG_LEVEL_WARNING, "%s %s", what,
                quantity_duration((uint64_t)(ms + 500) / 1000 * 1000).string);
}

uint64_t lapses_note(struct lapses *last, struct lapses now, uint64_t missed_ms, struct log *log)
{
    int64_t slept_ms = (int64_t)(now.asleep_ns - last->asleep_ns) / NS_PER_MS;
    int64_t awake_ms = (int64_t)(now.clocks.monotonic_ns - last->clocks.monotonic_ns) / NS_PER_MS;
    int64_t step_ms = (now.clocks.utc_ns - last->clocks.utc_ns) / NS_PER_MS - awake_ms - slept_ms;

    tell(log, "no rounds while the machine slept for", slept_ms);
    tell(log, "no rounds while tacho was held up for", (int64_t)missed_ms);
    if (clock_was_set(last->clocks, now.clocks)) {
        tell(log, "the clock was set forward by", step_ms);
        tell(log, "the clock was set back by", -step_ms);
    }
    *last = now;
    return slept_ms >= NOTABLE_MS ? (uint64_t)slept_ms : 0;
}
