/* Answers the API's questions about the past, as the JSON of docs/api.md.
 *
 * Every call blocks, and opens what it reads for itself, so any number may run at once on any
 * threads. */
#pragma once
#include "model/path.h"
#include "sources/logs/replay.h"

#include <stdatomic.h>

enum {
    ARCHIVE_DEFAULT_POINTS = 600,
    ARCHIVE_MAX_POINTS = 100000,
    ARCHIVE_DEFAULT_TOP = 50,
    ARCHIVE_MAX_PATHS = 256,
};

/* What there is to ask. */
struct archive {
    /* NULL if there is no past. A history may be empty, or not be there yet: both hold nothing. */
    const char *recording;
    const char *trace;                 /* a file for the table `events`, or NULL */
    const struct replay_options *file; /* how to read the trace; its log must not be used */
    bool may_listen;                   /* `tcp` is this machine's, for a few seconds */
    bool trace_has_tcp;
    /* If not NULL, is told of the damage that tree and series meet. Then only one call may run. */
    struct log *damage_log;
};

/* The answer's size is bounded by the limit of the buffer that it is added to. */
struct archive_limits {
    uint64_t deadline_ns;       /* by clock_monotonic_ns; 0 for none */
    size_t memory_bytes;        /* besides the answer; 0 for the default of a query */
    const atomic_bool *stop_if; /* once another thread sets it, the call soon fails; may be NULL */
};

/* INT64_MIN and INT64_MAX stand for the recording's own ends. */
struct archive_range {
    int64_t from_ns; /* inclusive */
    int64_t to_ns;   /* inclusive */
};

struct archive_choice {
    const struct path *paths;
    size_t path_count; /* 0 chooses every series, whatever `top` is */
    struct archive_range range;
    size_t points; /* from 1 to ARCHIVE_MAX_POINTS */
    size_t top;    /* at least 1 */
};

enum archive_blame {
    ARCHIVE_UNREADABLE, /* or any other fault that is not the asker's */
    ARCHIVE_WRONG,      /* a mistake in the query, or a table that is not to be had here */
    ARCHIVE_TOO_MUCH,   /* a limit was passed, which the cause names; or the call was stopped */
};

struct archive_error {
    enum archive_blame blame;
    struct error cause;
    size_t line, column, length; /* as in struct query_error; all 0 if it has no place */
};

/* Each adds one JSON object. After a failure, which a buffer that has failed is too, what was added
 * is of no use. */

bool archive_tree(const struct archive *archive, struct archive_limits limits, struct buffer *json,
                  struct archive_error *err);
bool archive_series(const struct archive *archive, const struct archive_choice *choice,
                    struct archive_limits limits, struct buffer *json, struct archive_error *err);
bool archive_query(const struct archive *archive, struct text query, struct archive_range range,
                   struct archive_limits limits, struct buffer *json, struct archive_error *err);
