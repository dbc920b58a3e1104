#include "base/damage.h"

#include <inttypes.h>

void damage_note(struct damage *damage, const char *subject, const char *cause)
{
    if (++damage->count <= DAMAGE_MAX_LINES)
        log_say(damage->log, LOG_LEVEL_WARNING, "%s: %s", subject, cause);
}

void damage_sum_up(const struct damage *damage)
{
    if (damage->count <= DAMAGE_MAX_LINES)
        return;

    uint64_t more = damage->count - DAMAGE_MAX_LINES;
    log_say(damage->log, LOG_LEVEL_WARNING, "and damage in %" PRIu64 " more place%s", more,
            more == 1 ? "" : "s");
}
