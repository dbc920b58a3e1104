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

    /* Each gives false, with err, to fail the inquiry. */
    bool (*on_rows)(void *context, const struct row_batch *rows, struct error *err);
    /* No more rows are known for now: show those that were given. */
    bool (*on_pause)(void *context, struct error *err);
    void *context;
};

enum outcome inquiry_run(const struct inquiry *inquiry, struct log *log);
