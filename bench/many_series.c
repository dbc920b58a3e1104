/* Applications that publish COUNT series with libtacho, and keep them moving until killed.
 *
 * The object is Shop, and its instances are worker-0, worker-1 and so on. Half the counters are
 * whole numbers and half are rates, of all sizes, with names of many lengths. It prints a line once
 * all are published. */
#include "tacho.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_SERIES = 1000000,
    COUNTERS = 200, /* of an instance */
    /* The agent takes 32,768 series from one account, so the rest are published under others. */
    INSTANCES_OF_ACCOUNT = 160,
    FIRST_OTHER_ACCOUNT = 61000,
    MAX_NAME = 48,
    STEP_NS = 400 * 1000 * 1000,
};

static void declare(struct tacho_counter counters[COUNTERS], char names[COUNTERS][MAX_NAME])
{
    static const char *const things[] = {"Orders",        "Cache Hits", "Jobs",   "Bytes Written",
                                         "Failed Logins", "Sessions",   "Retries"};

    for (size_t i = 0; i < COUNTERS; i++) {
        snprintf(names[i], MAX_NAME, "%s %zu", things[i % (sizeof things / sizeof *things)], i);
        counters[i] = (struct tacho_counter){names[i], i % 2 ? TACHO_RATE : TACHO_VALUE, "Moves."};
    }
}

static struct tacho *publish(size_t index, const struct tacho_counter *counters, size_t count)
{
    uid_t own = geteuid();
    size_t account = index / INSTANCES_OF_ACCOUNT;
    char name[MAX_NAME];

    if (account > 0 && seteuid((uid_t)(FIRST_OTHER_ACCOUNT + account)) != 0)
        err(1, "more than %d series need root", INSTANCES_OF_ACCOUNT * COUNTERS);
    snprintf(name, sizeof name, "worker-%zu", index);

    struct tacho *instance = tacho_open("Shop", name, counters, count);
    if (!instance)
        errx(1, "%s", tacho_last_error());
    if (seteuid(own) != 0)
        err(1, "returning to the first account");
    return instance;
}

/* A counter's amounts have up to 4 to 28 bits. */
static void move(struct tacho *instance, uint64_t *random)
{
    for (size_t i = 0; i < COUNTERS; i++) {
        *random = *random * UINT64_C(6364136223846793005) + 1;

        uint64_t amount = 1 + (*random >> (60 - i % 25));
        if (i % 2)
            tacho_add(instance, i, amount);
        else
            tacho_set(instance, i, (int64_t)amount);
    }
}

int main(int argc, char **argv)
{
    static char names[COUNTERS][MAX_NAME];
    static struct tacho_counter counters[COUNTERS];
    static struct tacho *instances[MAX_SERIES / COUNTERS];
    char *end = NULL;
    size_t left = argc == 2 ? strtoul(argv[1], &end, 10) : 0;
    size_t instance_count = 0;
    uint64_t random = 1;

    if (left < 1 || left > MAX_SERIES || *end != '\0')
        errx(2, "usage: many_series COUNT (1 to %d)", MAX_SERIES);
    declare(counters, names);
    for (; left > 0; instance_count++) {
        size_t count = left < COUNTERS ? left : COUNTERS;

        instances[instance_count] = publish(instance_count, counters, count);
        left -= count;
    }
    puts("published");
    fflush(stdout);
    for (;;) {
        for (size_t i = 0; i < instance_count; i++)
            move(instances[i], &random);
        nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
    }
}
