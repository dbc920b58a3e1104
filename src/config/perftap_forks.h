/* Settings that only PerfTap's forks have. tacho does not follow them, and says what to do instead.
 */
#pragma once
#include "config/settings.h"

/* Records a mistake for each one in a <configuration>, and says whether there were any. */
bool perftap_forks_refuse(struct settings *settings, const struct setting *configuration);
