/* Something that can go wrong again and again, and is logged once when it does and once when it
 * recovers. Start one as `{0}`, and report the outcome of every try. Loop thread only.
 *
 * Each relapse doubles the number of good tries that count as a recovery, so a thing that keeps
 * coming and going cannot fill the log. */
#pragma once
#include "base/log.h"

#include <stdbool.h>
#include <stdint.h>

/* The latest cause of a fault. It outlasts the recovery. */
struct mishap {
    int64_t time_s; /* since 1970; 0 if there has been none */
    char message[320];
};

struct fault {
    bool is_raised; /* logged, and its recovery not yet */
    uint8_t relapses;
    uint32_t good_tries; /* in a row */
    struct mishap last;
};

/* Logs "subject: cause" as a warning, unless the fault is raised already. */
void fault_raise(struct fault *fault, struct log *log, const char *subject, const char *cause);
/* Logs "subject: recovered" when that is news. */
void fault_clear(struct fault *fault, struct log *log, const char *subject);

/* Notes a cause, without a fault and without logging it. The subject may be NULL. */
void mishap_note(struct mishap *mishap, const char *subject, const char *cause);
/* The first may be NULL. NULL if neither has happened. */
const struct mishap *mishap_later(const struct mishap *first, const struct mishap *second);
