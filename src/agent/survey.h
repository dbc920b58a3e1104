/* What is known to exist after a read, for `list`, `check` and hints. Valid only during the call
 * that is given it. */
#pragma once
#include "model/tracker.h"

enum { SURVEY_MAX_HINTS = 100 }; /* since each takes a pass over instances and paths */

struct survey {
    struct selection *selection;
    const struct tracker *tracker;
    const struct schema **schemas; /* selected or not */
    size_t schema_count;
    size_t schema_capacity;
    bool is_partial; /* a source has yet to give its first answer */
    bool is_live;    /* of this machine, and not of a file */
};

/* For whoever takes the survey. A schema that there is no memory for only costs a hint. */
void survey_add_schema(struct survey *survey, const struct schema *schema);
void survey_add_reading(struct survey *survey, const struct reading *reading);
void survey_release(struct survey *survey);

/* Whether the path names a counter that events may yet bring. */
bool survey_awaits(const struct survey *survey, struct path path);

/* Adds "; did you mean …?" with the nearest real path, if the path is not that itself. *tries
 * counts the searches of one report from 0, and after SURVEY_MAX_HINTS there are no more. */
void survey_add_hint(const struct survey *survey, struct path path, size_t *tries,
                     struct buffer *message);
/* Adds "\Path matches nothing", and a hint as above. */
void survey_add_miss(const struct survey *survey, struct path path, size_t *tries,
                     struct buffer *message);
