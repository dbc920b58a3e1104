/* Where the log goes: standard error, or a file that rotates. Loop thread only. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "config/options.h"

/* The settings under `log`. */
struct log_options {
    const char *file; /* NULL for standard error */
    int level;
    uint64_t max_bytes;
    uint64_t keep; /* old files */
};

extern const struct option_def log_option_defs[];
extern const struct log_options log_defaults;

struct logbook {
    struct log log;
    bool has_times; /* on standard error too */
    struct scribe *file;
};

/* Starts it on standard error. It must not move afterwards. */
void logbook_init(struct logbook *logbook);
void logbook_release(struct logbook *logbook);

/* Opens the file anew, also if it is the same one, which a rotation from outside wants. On failure
 * nothing changes. */
bool logbook_configure(struct logbook *logbook, const struct log_options *options,
                       struct error *err);
