/* The damage that was met in a command's input. The first few places are logged, and the rest only
 * counted. Start one with its log. Loop thread only. */
#pragma once
#include "base/log.h"

#include <stdint.h>

enum { DAMAGE_MAX_LINES = 20 };

struct damage {
    struct log *log;
    uint64_t count;
};

/* Logs "subject: cause" as a warning, unless there have been too many. */
void damage_note(struct damage *damage, const char *subject, const char *cause);
/* At the end: says how many were not logged, if any. */
void damage_sum_up(const struct damage *damage);
