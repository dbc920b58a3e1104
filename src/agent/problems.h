/* Logs each problem that a source's readings report once, and again when it is over. Start as
 * `{0}`. Loop thread only. */
#pragma once
#include "base/fault.h"
#include "model/reading.h"

struct problems {
    struct known_problem *known;
    size_t count;
    size_t capacity;
    struct fault overflow;
    uint32_t overflow_due; /* of the last read that had too many */
    struct mishap last;    /* with its subject */
};

void problems_release(struct problems *problems);
/* Returns how many the reading has. */
size_t problems_note(struct problems *problems, const struct reading *reading, struct log *log);
