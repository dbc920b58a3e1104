#include "os/clock.h"

#include "base/calendar.h"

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
