/* Has a change made with an administrator's rights.
 *
 * A process cannot gain them, so the program is run again, with the same command line, once the
 * user consents. That copy comes to the same call. It has no console of ours, so it leaves its
 * answer in a named section. */
#pragma once
#include "setup/windows/system.h"

struct setup_answer {
    enum setup_result result;
    struct reason reason;
};

bool tacho_elevation_is_held(void);

/* `service` names the change. Waits for the copy to end. */
void tacho_elevation_ask(const wchar_t *service, struct setup_answer *answer);
/* Does nothing unless another process is waiting in tacho_elevation_ask. */
void tacho_elevation_answer(const wchar_t *service, const struct setup_answer *answer);
