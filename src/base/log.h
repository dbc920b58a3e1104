/* Messages for whoever runs tacho. A log belongs to one thread: the loop's, unless it says so. */
#pragma once
#include "base/compiler.h"

#include <stdbool.h>

enum log_level { LOG_LEVEL_ERROR, LOG_LEVEL_WARNING, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG };

/* By level, ended by NULL. */
extern const char *const log_level_names[];

struct log {
    enum log_level level; /* the most talkative level that is written */
    /* The message is one line of valid UTF-8, without its line end. */
    void (*write)(void *context, enum log_level level, const char *message);
    void *context;
};

/* Whatever the arguments hold, it stays one line: control characters become `?`. Past 1 KB the
 * message is cut. A NULL log says nothing. */
PRINTF_LIKE(3, 4) void log_say(struct log *log, enum log_level level, const char *format, ...);
/* A warning, unless *is_said, which it sets. */
PRINTF_LIKE(3, 4) void log_warn_once(struct log *log, bool *is_said, const char *format, ...);
