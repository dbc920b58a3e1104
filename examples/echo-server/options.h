/* The command line. */
#pragma once

#include <stdbool.h>

enum { MAX_THREADS = 256 }; /* of each pool */

enum action { ACTION_SERVE, ACTION_INSTALL_COUNTERS, ACTION_UNINSTALL_COUNTERS, ACTION_HELP };

struct options {
    enum action action;
    const char *name;
    const char *address;
    unsigned port;
    unsigned io_threads;
    unsigned logic_threads; /* at most; 0 if the I/O threads do the work themselves */
    unsigned work_ms;
    unsigned buffers;
    unsigned sockets;
    bool has_counters;
};

extern const char options_help[];

/* The words are borrowed. After a mistake it says which, on standard error, and returns false. */
bool options_parse(struct options *options, int count, char *const *words);
