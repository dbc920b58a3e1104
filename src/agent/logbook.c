#include "agent/logbook.h"

#include "agent/scribe.h"
#include "base/calendar.h"
#include "os/clock.h"

#include <stdio.h>

const struct option_def log_option_defs[] = {
    {"file", OPTION_NAME, offsetof(struct log_options, file), 0, LOG_FILE_MAX_PATH},
    {"level", OPTION_CHOICE, offsetof(struct log_options, level), .choices = log_level_names},
    {"max_size", OPTION_SIZE, offsetof(struct log_options, max_bytes), 4 << 10, 1 << 30},
    {"keep", OPTION_COUNT, offsetof(struct log_options, keep), 0, 100},
    {NULL},
};

const struct log_options log_defaults = {.level = LOG_LEVEL_INFO, .max_bytes = 10 << 20, .keep = 3};

static void write_line(void *context, enum log_level level, const char *message)
{
    struct logbook *logbook = context;
    char line[2048];

    if (logbook->file || logbook->has_times)
        snprintf(line, sizeof line, "%s %s: %s\n", calendar_rfc3339(clock_utc_ns()).string,
                 log_level_names[level], message);
    else if (level == LOG_LEVEL_WARNING || level == LOG_LEVEL_DEBUG)
        snprintf(line, sizeof line, "tacho: %s: %s\n", log_level_names[level], message);
    else
        snprintf(line, sizeof line, "tacho: %s\n", message);

    if (logbook->file) {
        scribe_write(logbook->file, line);
    } else {
        fputs(line, stderr);
        fflush(stderr);
    }
}

void logbook_init(struct logbook *logbook)
{
    *logbook = (struct logbook){{LOG_LEVEL_INFO, write_line, logbook}};
}

void logbook_release(struct logbook *logbook)
{
    scribe_close(logbook->file);
    logbook->file = NULL;
}

static struct scribe *open_file(const struct log_options *options, struct error *err)
{
    struct log_file *file =
        log_file_open(options->file, options->max_bytes, (unsigned)options->keep, err);
    struct scribe *scribe = file ? scribe_open(file) : NULL;

    if (file && !scribe)
        error_no_memory(err);
    return scribe;
}

bool logbook_configure(struct logbook *logbook, const struct log_options *options,
                       struct error *err)
{
    struct scribe *file = NULL;

    if (options->file && !(file = open_file(options, err)))
        return false;
    scribe_close(logbook->file);
    logbook->file = file;
    logbook->log.level = (enum log_level)options->level;
    return true;
}
