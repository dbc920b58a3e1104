/* The settings that Windows keeps about its counters, as opposed to the counters themselves. */
#pragma once
#include "sources/windows/portable/checkup.h"

/* The highest index that has been given out. It changes whenever counters are installed or
 * removed. 0 if it cannot be read. */
uint32_t perflib_last_counter(void);
/* Whether every provider is switched off at once. */
bool perflib_is_disabled(void);
/* Whether this account may not read the key whose permissions guard all performance data. */
bool perflib_is_denied(void);
/* Calls visit for each service that has a counter DLL. */
void perflib_visit_providers(void (*visit)(void *context, const struct registration *registration),
                             void *context);
