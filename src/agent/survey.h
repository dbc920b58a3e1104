/* What is known to exist after a read, for `list`, `check` and hints. Valid only during the call
 * that is given it. */
#pragma once
#include "model/tracker.h"

struct survey {
    struct selection *selection;
    const struct tracker *tracker;
    const struct schema *const *schemas; /* selected or not */
    size_t schema_count;
    bool is_partial; /* a source has yet to give its first answer */
};

/* Adds "\Path matches nothing", and the nearest real path if there is one. */
void survey_add_miss(const struct survey *survey, struct path path, struct buffer *message);
