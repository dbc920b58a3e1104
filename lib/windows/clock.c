#include "tacho.h"

#include <windows.h>

uint64_t tacho_now(void)
{
    const uint64_t ns_per_second = 1000000000;
    LARGE_INTEGER now, frequency;

    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);

    uint64_t ticks = (uint64_t)now.QuadPart;
    uint64_t per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * ns_per_second + ticks % per_second * ns_per_second / per_second;
}
