#include "setup/setup.h"

bool tacho_setup_is_possible(struct reason *reason)
{
    return reason_set(
        reason, "only Windows has PerfMon; tacho reads an application's counters with nothing "
                "installed");
}

enum setup_result tacho_setup_install(const struct declaration *declaration, struct reason *reason)
{
    (void)declaration;
    tacho_setup_is_possible(reason);
    return SETUP_FAILED;
}

enum setup_result tacho_setup_uninstall(const char *object, struct reason *reason)
{
    (void)object;
    tacho_setup_is_possible(reason);
    return SETUP_FAILED;
}
