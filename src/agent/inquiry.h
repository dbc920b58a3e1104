/* Runs one query to its end, on a file or on this machine's events. It blocks, and logs whatever
 * fails. A request to stop ends the input early, and the query is still answered. */
#pragma once
#include "agent/task.h"
#include "query/run.h"
#include "sources/events/event_stream.h"

struct inquiry {
    const struct query *query;
    const char *path;            /* NULL for this machine */
    struct replay_options file;  /* the part of it that is wanted, and how to read it */
    struct event_request events; /* but for the scan, and what `file` says */
    const struct plan *plan;     /* which makes counters of a file */
    uint64_t duration_ms;        /* 0 for no end */
    uint64_t max_windows;        /* likewise; rows, for a result without windows */
    struct query_limits limits;  /* late rows are always kept */
    /* It shows no progress and leaves signals alone, so any thread may run it, with a log of its
     * own. Counters then come from a recording, or with no path there are none. */
    bool is_in_background;
    bool *has_passed_limit; /* if not NULL, is told whether that is why it failed */

    /* Each gives false, with err, to fail the inquiry. */
    bool (*on_rows)(void *context, const struct row_batch *rows, struct error *err);
    /* May be NULL. No more rows are known for now: show those that were given. */
    bool (*on_pause)(void *context, struct error *err);
    void *context;
    const bool *has_enough; /* if not NULL, on_rows can set it to end the inquiry */
};

enum outcome inquiry_run(const struct inquiry *inquiry, struct log *log);
