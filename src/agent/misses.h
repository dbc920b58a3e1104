/* Says once that a path matches nothing, and once more if it then does. Start as `{0}`. Loop
 * thread only.
 *
 * A built-in set serves many kinds of machine, so its paths are reported only at the level debug,
 * unless the whole set matches nothing. */
#pragma once
#include "agent/survey.h"
#include "base/log.h"

struct misses {
    struct selection *selection; /* held; with another, it starts afresh */
    uint8_t *states;             /* one for each rule */
    bool has_reported;
    const struct tracker *tracker; /* and its changes, at the last look */
    uint64_t changes;
};

void misses_release(struct misses *misses);

/* Both cost nothing while the series stay the same. The first says nothing, and keeps the paths
 * that match now out of later reports: a file's paths are judged at its end. */
void misses_note_matches(struct misses *misses, const struct survey *survey);
void misses_report(struct misses *misses, const struct survey *survey, struct log *log);
