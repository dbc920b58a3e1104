/* libtacho: an application's own performance counters, for the price of an addition.
 *
 * Declare a table of counters, open an instance of your object, and count. The tacho agent finds
 * the instance by itself and shows it as \Object(instance)\Counter. docs/libtacho.md has the
 * limits.
 *
 * Any thread may count at any time, and so may the child of a fork, which adds to the same
 * instance. A signal handler may not. The counting calls take NULL and do nothing, as they do for a
 * counter that is not in the table or not of their kind. */
#ifndef TACHO_H
#define TACHO_H

#include <stddef.h>
#include <stdint.h>

#ifndef TACHO_API
#define TACHO_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What a counter named X is shown as. The numbers never change. */
enum tacho_kind {
    /* With tacho_set. */
    TACHO_VALUE = 1, /* X */
    /* With tacho_add. */
    TACHO_TOTAL = 2, /* X and X/sec */
    TACHO_RATE = 3,  /* X/sec alone */
    /* With tacho_add and tacho_sub. X is never shown below 0. */
    TACHO_LEVEL = 4, /* X, X +/sec and X -/sec */
    TACHO_GAUGE = 5, /* X alone */
    /* With tacho_observe. X is of the observations since the reader's last look. */
    TACHO_DURATION = 6, /* X: the mean in seconds, of observations in nanoseconds */
    TACHO_AVERAGE = 7,  /* X: the mean */
    TACHO_RATIO = 8,    /* X: the percentage that were not 0 */
    /* With tacho_begin and tacho_end. */
    TACHO_BUSY = 9 /* X: the mean number at work, so 3.5 for a pool of 4 that is 87.5% busy */
};

/* Texts are UTF-8. */
struct tacho_counter {
    const char *name;
    enum tacho_kind kind;
    const char *help; /* may be NULL */
};

/* One instance of an object. Modules that pass one to each other must link the shared library. */
struct tacho;

/* Publishes an instance with all its counters at 0, until it is closed or the process ends. It
 * keeps none of its arguments. The other calls name a counter by its index in the table.
 *
 * NULL when it cannot, or when the environment has TACHO_COUNTERS=off: see tacho_last_error, and
 * run on. To switch counters off yourself, use NULL in place of what this returns. */
TACHO_API struct tacho *tacho_open(const char *object, const char *instance,
                                   const struct tacho_counter *counters, size_t count);
/* No other thread may still use the instance. After a fork it lasts until the last process that
 * has it closes it or ends. Accepts NULL. */
TACHO_API void tacho_close(struct tacho *stats);

/* Why this thread's last call that failed did so, as one line; "" if none has. */
TACHO_API const char *tacho_last_error(void);

TACHO_API void tacho_set(struct tacho *stats, size_t counter, int64_t value);
TACHO_API void tacho_add(struct tacho *stats, size_t counter, uint64_t amount);
TACHO_API void tacho_sub(struct tacho *stats, size_t counter, uint64_t amount);
TACHO_API void tacho_observe(struct tacho *stats, size_t counter, uint64_t value);

/* Around each piece of work, which counts while it is still in progress. Pieces may overlap, and
 * one may end on another thread than it began. */
TACHO_API void tacho_begin(struct tacho *stats, size_t counter);
TACHO_API void tacho_end(struct tacho *stats, size_t counter);

/* Nanoseconds on a clock that never steps, to take durations with. */
TACHO_API uint64_t tacho_now(void);

/* On Windows, registers the object with PerfMon, once for the machine, or removes it; see
 * docs/provider.md. tacho itself needs neither. Both can be repeated, and return 0, or else -1 and
 * set tacho_last_error.
 *
 * To get an administrator's rights they may run this program again, with the same command line.
 * So call them only from a switch that does nothing else. */
TACHO_API int tacho_install(const char *object, const struct tacho_counter *counters, size_t count);
TACHO_API int tacho_uninstall(const char *object);

#ifdef __cplusplus
}
#endif

#endif
