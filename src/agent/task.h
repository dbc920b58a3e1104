/* What a command wants done with a plan. */
#pragma once
#include "agent/plan.h"
#include "agent/survey.h"
#include "sources/logs/replay.h"

/* These are the program's exit statuses. */
enum outcome { OUTCOME_FINE, OUTCOME_FAILED, OUTCOME_WRONG_USAGE, OUTCOME_DAMAGED };

/* What a playback has learnt of its file. */
struct file_summary {
    const char *kind; /* with its article */
    uint64_t size;    /* 0 for a pipe */
    uint64_t damaged_places;
    bool holds_events;
    bool holds_tcp;
};

struct task {
    const struct plan_request *reload; /* what to load again when asked to; NULL: never */
    const struct sink_plan *printer;   /* if not NULL, the only output */
    uint64_t max_rounds;               /* 0 for no end */
    uint64_t duration_ms;              /* likewise */
    bool is_dry_run;
    bool has_echo;
    bool needs_match;    /* fail when no path matches anything */
    bool reports_misses; /* log each path that matches nothing */

    /* If not NULL, there are no outputs, and this machine is read just once. */
    void (*inspect)(void *context, const struct survey *survey, const struct round *round);
    void *context;
    const bool *has_enough; /* if not NULL, `inspect` can set it to end a playback */

    /* For a playback only. */
    struct replay_options file;
    const char *output_path;      /* the file that the printer writes, if it is one */
    bool is_output_hidden;        /* from the user: it may be empty, and a stop is no failure */
    bool prints_at_end;           /* the printer is silent until then */
    uint64_t patience_ms;         /* with a receiver that fails */
    struct file_summary *summary; /* if not NULL, filled in at the end */
};
