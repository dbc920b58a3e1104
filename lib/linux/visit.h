/* A look at a file that has a segment's name. It may be anyone's, and anything. */
#pragma once

#include <sys/stat.h>

enum visit {
    VISIT_LIVE,
    VISIT_NOTHING, /* it is gone, not yet begun or left over */
    VISIT_NOT_A_FILE,
    VISIT_FAILED, /* see errno */
};

/* Removes a leftover, if this account may. For a live one it sets *file, which the caller closes.
 * It follows no link and never waits. */
enum visit tacho_visit(int folder, const char *name, int *file, struct stat *status);
