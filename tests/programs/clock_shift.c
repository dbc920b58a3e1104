/* For LD_PRELOAD: shifts the clocks of one program, while it runs.
 *
 * The file $CLOCK_SHIFT_FILE holds three 64-bit numbers of seconds: what is added to the time of
 * day, to the time since the boot, and to the monotonic clock. A suspend adds to the first two. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

struct shifts {
    _Atomic int64_t day_s, boot_s, monotonic_s;
};

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static const struct shifts *shifts;

__attribute__((constructor)) static void map_shifts(void)
{
    const char *path = getenv("CLOCK_SHIFT_FILE");
    int file = path ? open(path, O_RDONLY) : -1;

    if (file < 0 ||
        (shifts = mmap(NULL, sizeof *shifts, PROT_READ, MAP_SHARED, file, 0)) == MAP_FAILED)
        abort();
    close(file);
}

/* The C library's names for the parameters are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);

    if (shifts && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE))
        now->tv_sec += shifts->day_s;
    if (shifts && clock == CLOCK_BOOTTIME)
        now->tv_sec += shifts->boot_s;
    if (shifts && (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE))
        now->tv_sec += shifts->monotonic_s;
    return result;
}

int gettimeofday(struct timeval *now, void *zone)
{
    struct timespec exact;

    (void)zone;
    clock_gettime(CLOCK_REALTIME, &exact);
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *copy)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    if (copy)
        *copy = now.tv_sec;
    return now.tv_sec;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
