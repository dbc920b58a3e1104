/* Asks risky mounts for their space through probers, so that a dead one costs only its own values.
 *
 * One prober serves all mounts that answer promptly, and another is started when it keeps them
 * waiting. No mount has more than one question outstanding. Start a survey as `{0}`. */
#pragma once
#include "sources/linux/mount_prober.h"

enum {
    MOUNT_SURVEY_MAX_PROBERS = 64,
    MOUNT_SURVEY_WAIT_MS = 50,      /* in one run, for all mounts together */
    MOUNT_SURVEY_SILENCE_MS = 2000, /* a mount that takes longer is dead until it answers */
};

/* One mount, kept by the caller from run to run. Start with all but the first three zeroed. */
struct mount_query {
    uint64_t key; /* the same for as long as it is the same mount */
    const char *path;
    bool is_wanted; /* in the next run */

    struct mount_space space; /* the latest answer, to an earlier run if it is slow; else zeros */

    /* Private. */
    uint64_t pending_since_ns; /* 0 once answered */
    bool is_asked;
};

struct mount_survey {
    /* Private. */
    struct mount_errand {
        struct mount_prober prober;
        bool is_busy;
        uint64_t key;      /* of its latest question, */
        uint64_t asked_ns; /* and when that was */
    } errands[MOUNT_SURVEY_MAX_PROBERS];
    size_t count;
    size_t turn;        /* the query that goes first when probers are short */
    struct error cause; /* why a query was last left unasked */
};

/* Pass every mount that still exists, wanted or not. */
void mount_survey_run(struct mount_survey *survey, struct mount_query *const *queries,
                      size_t count);
/* False if the mount has gone without an answer for too long, so that its last one is void. */
bool mount_survey_check(const struct mount_survey *survey, const struct mount_query *query,
                        struct error *err);
/* Stops the probers. Never blocks. */
void mount_survey_release(struct mount_survey *survey);
