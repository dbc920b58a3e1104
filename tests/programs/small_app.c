/* Usage: small_app OBJECT INSTANCE
 *
 * An application with one counter of each kind. It does as each line of its input says, such as
 * `add 0 100` (call, counter, number), and answers `ok`. It is C and C++ alike. */
#include <tacho.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void obey(struct tacho *stats, char *line)
{
    char *rest = line + strcspn(line, " ");
    size_t counter = strtoul(rest, &rest, 10);
    long long number = strtoll(rest, NULL, 10);

    line[strcspn(line, " ")] = '\0';
    if (strcmp(line, "set") == 0)
        tacho_set(stats, counter, number);
    else if (strcmp(line, "add") == 0)
        tacho_add(stats, counter, (uint64_t)number);
    else if (strcmp(line, "sub") == 0)
        tacho_sub(stats, counter, (uint64_t)number);
    else if (strcmp(line, "observe") == 0)
        tacho_observe(stats, counter, (uint64_t)number);
    else if (strcmp(line, "begin") == 0)
        tacho_begin(stats, counter);
    else if (strcmp(line, "end") == 0)
        tacho_end(stats, counter);
}

int main(int argc, char **argv)
{
    const struct tacho_counter counters[] = {
        {"Bytes In", TACHO_TOTAL, "Bytes read from the network."},
        {"Work Queue", TACHO_LEVEL, "Items waiting for a worker."},
        {"Avg. sec/Request", TACHO_DURATION, "Time from request to reply."},
        {"Temperature", TACHO_VALUE, NULL},
        {"Events", TACHO_RATE, NULL},
        {"Connections", TACHO_GAUGE, NULL},
        {"Avg. Items/Batch", TACHO_AVERAGE, NULL},
        {"% Hits", TACHO_RATIO, NULL},
        {"Threads Busy", TACHO_BUSY, NULL},
    };
    size_t count = sizeof counters / sizeof counters[0];
    char line[100];

    if (argc != 3)
        return 2;

    struct tacho *stats = tacho_open(argv[1], argv[2], counters, count);
    if (!stats)
        fprintf(stderr, "counters are off: %s\n", tacho_last_error());
    fflush(stderr);
    while (puts("ok") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin))
        obey(stats, line);
    tacho_close(stats);
    return 0;
}
