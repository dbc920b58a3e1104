/* What is behind tacho_install and tacho_uninstall, and `tacho provider`. Each system has its own.
 * It is no part of libtacho's interface. */
#pragma once
#include "declaration.h"

enum setup_result {
    SETUP_FAILED,    /* the reason says why */
    SETUP_UNCHANGED, /* it was so already */
    SETUP_DONE,
    SETUP_UNNAMED, /* installed, but Windows gave the names no indexes, as Wine does not */
};

/* False, with the reason, on a system that has no PerfMon. */
bool tacho_setup_is_possible(struct reason *reason);

/* These want that to be true, and the declaration or the name to keep the rules. If they lack the
 * rights, they ask the user to let this program run once more, with the same command line. */
enum setup_result tacho_setup_install(const struct declaration *declaration, struct reason *reason);
enum setup_result tacho_setup_uninstall(const char *object, struct reason *reason);
