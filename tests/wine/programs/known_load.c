/* A process whose counters are known. It touches 64 MB, starts three idle threads and uses half a
 * second of processor time. Then it prints its pid and its own reading of that time, in 100 ns, and
 * sleeps. It ignores its arguments. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { BYTES = 64 << 20, IDLE_THREADS = 3, BUSY_TICKS = 5000000 };

static DWORD WINAPI rest(void *context)
{
    (void)context;
    Sleep(INFINITE);
    return 0;
}

static uint64_t ticks_of(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

static uint64_t used_ticks(void)
{
    FILETIME unused;
    FILETIME kernel;
    FILETIME user;

    GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
    return ticks_of(kernel) + ticks_of(user);
}

int main(void)
{
    void *memory = VirtualAlloc(NULL, BYTES, MEM_COMMIT, PAGE_READWRITE);

    if (!memory)
        return 1;
    memset(memory, 1, BYTES);
    for (int i = 0; i < IDLE_THREADS; i++)
        CreateThread(NULL, 0, rest, NULL, 0, NULL);
    while (used_ticks() < BUSY_TICKS)
        continue;
    printf("%lu %llu\n", GetCurrentProcessId(), (unsigned long long)used_ticks());
    fflush(stdout);
    return (int)rest(NULL);
}
