/* In a file of its own, so that a program which links statically and installs nothing does not
 * carry the counter DLL. */
#include "instance.h"
#include "setup/setup.h"

static int result_of(enum setup_result result, const struct reason *reason)
{
    if (result != SETUP_FAILED)
        return 0;
    *tacho_thread_reason() = *reason;
    return -1;
}

int tacho_install(const char *object, const struct tacho_counter *counters, size_t count)
{
    const struct declaration declaration = {object, "any", counters, count};
    struct reason reason;

    if (!tacho_setup_is_possible(&reason) || !tacho_declaration_check(&declaration, &reason))
        return result_of(SETUP_FAILED, &reason);
    return result_of(tacho_setup_install(&declaration, &reason), &reason);
}

int tacho_uninstall(const char *object)
{
    struct reason reason = {"the object's name is empty"};

    if (!object || !*object || !tacho_setup_is_possible(&reason))
        return result_of(SETUP_FAILED, &reason);
    return result_of(tacho_setup_uninstall(object, &reason), &reason);
}
