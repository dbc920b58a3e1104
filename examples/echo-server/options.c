#include "options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_POOL_SIZE = 100000, MAX_WORK_MS = 60000 };

const char options_help[] =
    "Usage: echo-server [OPTION...]\n"
    "Sends back what it gets over TCP, and publishes the counters of the object `Echo Server`.\n"
    "\n"
    "  --port N             0 takes any free port, and prints it (5050)\n"
    "  --address IP         to listen on (127.0.0.1)\n"
    "  --name NAME          of this instance of the object (echo)\n"
    "  --io-threads N       threads that read and write (2)\n"
    "  --logic-threads N    the most that the business logic pool grows to; 0 for no pool (0)\n"
    "  --work MS            how long the business logic takes over a message (0)\n"
    "  --buffers N          buffers that are kept for reuse (64)\n"
    "  --sockets N          sockets likewise (64)\n"
    "  --no-counters        publish nothing\n"
    "  /installCounters     on Windows, show the object in PerfMon from now on, and exit\n"
    "  /uninstallCounters   undo that, and exit\n";

/* An option that takes a value: a text, or else a number. */
struct setting {
    const char *flag;
    const char **text;
    unsigned *number;
    unsigned min;
    unsigned max;
};

static bool set(const struct setting *setting, const char *value)
{
    char *end;

    if (!value) {
        fprintf(stderr, "echo-server: %s needs a value\n", setting->flag);
        return false;
    }
    if (setting->text) {
        *setting->text = value;
        return true;
    }

    unsigned long number = strtoul(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || number < setting->min || number > setting->max) {
        fprintf(stderr, "echo-server: %s takes a number from %u to %u, not '%s'\n", setting->flag,
                setting->min, setting->max, value);
        return false;
    }
    *setting->number = (unsigned)number;
    return true;
}

static bool take_setting(struct options *options, const char *flag, const char *value)
{
    const struct setting settings[] = {
        {"--name", &options->name},
        {"--address", &options->address},
        {"--port", NULL, &options->port, 0, 65535},
        {"--io-threads", NULL, &options->io_threads, 1, MAX_THREADS},
        {"--logic-threads", NULL, &options->logic_threads, 0, MAX_THREADS},
        {"--work", NULL, &options->work_ms, 0, MAX_WORK_MS},
        {"--buffers", NULL, &options->buffers, 0, MAX_POOL_SIZE},
        {"--sockets", NULL, &options->sockets, 0, MAX_POOL_SIZE},
    };

    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (strcmp(flag, settings[i].flag) == 0)
            return set(&settings[i], value);
    }
    fprintf(stderr, "echo-server: unknown option '%s'; see --help\n", flag);
    return false;
}

static bool take_switch(struct options *options, const char *word)
{
    if (strcmp(word, "--no-counters") == 0)
        options->has_counters = false;
    else if (strcmp(word, "/installCounters") == 0)
        options->action = ACTION_INSTALL_COUNTERS;
    else if (strcmp(word, "/uninstallCounters") == 0)
        options->action = ACTION_UNINSTALL_COUNTERS;
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        options->action = ACTION_HELP;
    else
        return false;
    return true;
}

bool options_parse(struct options *options, int count, char *const *words)
{
    *options = (struct options){.name = "echo",
                                .address = "127.0.0.1",
                                .port = 5050,
                                .io_threads = 2,
                                .buffers = 64,
                                .sockets = 64,
                                .has_counters = true};
    for (int i = 0; i < count; i++) {
        if (take_switch(options, words[i]))
            continue;
        if (!take_setting(options, words[i], i + 1 < count ? words[i + 1] : NULL))
            return false;
        i++;
    }
    return true;
}
