#include "os/clock.h"

#include "base/calendar.h"

#include <time.h>
#include <uv.h>

int64_t clock_utc_ns(void)
{
    uv_timeval64_t now = {0};

    uv_gettimeofday(&now);
    return now.tv_sec * NS_PER_SECOND + (int64_t)now.tv_usec * 1000;
}

uint64_t clock_monotonic_ns(void)
{
    return uv_hrtime();
}

uint64_t clock_asleep_ns(void)
{
#ifdef CLOCK_BOOTTIME
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)(now.tv_sec * NS_PER_SECOND + now.tv_nsec) - clock_monotonic_ns();
#else
    return 0;
#endif
}

bool clock_was_set(struct clock_pair before, struct clock_pair after)
{
    /* Windows moves UTC on in steps of 16 ms. */
    enum { GRAIN_MS = 50, STEERING_ONE_IN = 50 };
    int64_t elapsed_ns = (int64_t)(after.monotonic_ns - before.monotonic_ns);
    int64_t gain_ns = after.utc_ns - before.utc_ns - elapsed_ns;

    return (gain_ns < 0 ? -gain_ns : gain_ns) > GRAIN_MS * NS_PER_MS + elapsed_ns / STEERING_ONE_IN;
}
