/* What `tacho doctor` has found out. A zeroed struct has nothing. */
#pragma once
#include "base/error.h"

#include <stddef.h>

enum { FINDINGS_MAX = 256 }; /* more are dropped */

enum verdict {
    VERDICT_OK,
    VERDICT_LIMITED, /* something is missing that many healthy machines lack too */
    VERDICT_BROKEN,
};

struct finding {
    enum verdict verdict;
    char subject[200];
    char text[sizeof(struct error)];
    char repair[640]; /* a command where one will do; may be empty */
};

struct findings {
    struct finding *all;
    size_t count;
    size_t capacity;
};

void findings_release(struct findings *findings);

/* Returns the new finding, valid until the next; NULL if it was dropped. */
PRINTF_LIKE(4, 5)
struct finding *findings_add(struct findings *findings, enum verdict verdict, const char *subject,
                             const char *format, ...);
/* Accepts NULL. */
PRINTF_LIKE(2, 3) void finding_set_repair(struct finding *finding, const char *format, ...);
