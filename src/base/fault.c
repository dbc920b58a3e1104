#include "base/fault.h"

#include <stdio.h>
#include <time.h>

enum {
    MAX_RELAPSES = 8,
    FORGIVEN_AFTER = 2 << MAX_RELAPSES, /* good tries */
};

void fault_raise(struct fault *fault, struct log *log, const char *subject, const char *cause)
{
    log_say(log, fault->is_raised ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARNING, "%s: %s", subject, cause);
    fault->is_raised = true;
    fault->good_tries = 0;
    mishap_note(&fault->last, NULL, cause);
}

void fault_clear(struct fault *fault, struct log *log, const char *subject)
{
    if (fault->good_tries < FORGIVEN_AFTER)
        fault->good_tries++;
    else
        fault->relapses = 0;

    if (!fault->is_raised || fault->good_tries < UINT32_C(1) << fault->relapses)
        return;
    log_say(log, LOG_LEVEL_INFO, "%s: recovered", subject);
    fault->is_raised = false;
    if (fault->relapses < MAX_RELAPSES)
        fault->relapses++;
}

void mishap_note(struct mishap *mishap, const char *subject, const char *cause)
{
    mishap->time_s = time(NULL);
    snprintf(mishap->message, sizeof mishap->message, "%s%s%s", subject ? subject : "",
             subject ? ": " : "", cause);
}

const struct mishap *mishap_later(const struct mishap *first, const struct mishap *second)
{
    if (first && first->time_s > 0 && first->time_s >= second->time_s)
        return first;
    return second->time_s > 0 ? second : NULL;
}
