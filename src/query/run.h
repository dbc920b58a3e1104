/* One run of a query: rows go in, and the result's rows come out as soon as they are known.
 * It belongs to one thread at a time.
 *
 * Feed it while it is hungry, then call query_run_finish, which also tells of any failure. */
#pragma once
#include "query/query.h"

#include <stdatomic.h>

#define QUERY_DEFAULT_MEMORY ((size_t)1 << 30)
#define QUERY_DEFAULT_GROUPS ((size_t)1000000)

/* What is left 0 has its default, or no limit. */
struct query_limits {
    size_t memory_bytes;
    size_t groups;              /* of a `distinct` or a `summarize`; with windows, in each */
    uint64_t deadline_ns;       /* by clock_monotonic_ns */
    const atomic_bool *stop_if; /* any thread may set it, which fails the run */
    /* A late row is counted, but not left out: it opens its window again, and the next progress
     * gives further rows for that window. */
    bool keeps_late;
};

struct query_receiver {
    /* Rows with the columns of query_result, never none. Windows come in time order, and one may
     * take several calls. False says that no more are wanted, which is no failure. */
    bool (*on_rows)(void *context, const struct row_batch *rows);
    /* May be NULL. Passes on what the run's event handler is told. */
    void (*on_damage)(void *context, const struct error *cause);
    void *context;
};

struct query_counts {
    struct event_counts rows; /* a merged transfer counts as all that it stands for */
    uint64_t overflowed;      /* rows that went to `_Other` */
    int64_t closed_ns;        /* every window that starts before this has been given */
};

struct query_run;

/* The query outlives the run. On failure returns NULL and fills err. */
struct query_run *query_run_open(const struct query *query, struct query_limits limits,
                                 struct query_receiver receiver, struct error *err);
void query_run_close(struct query_run *run);

/* False once more rows would change nothing: a `take` has enough, the receiver has, or the run
 * has failed. Feeding it then is harmless. */
bool query_run_is_hungry(const struct query_run *run);
/* Likewise, after a look at the deadline and at stop_if. For a feeder that goes long without rows.
 */
bool query_run_check(struct query_run *run);
/* NULL unless it has failed. A limit that was passed is named. */
const struct error *query_run_failure(const struct query_run *run);

/* Whether rows with these values can matter, by the filters at the start of the query. `row` has a
 * place for each of the table's columns, and `known` a bit for each that is filled in. */
bool query_run_wants(struct query_run *run, const struct value *row, uint32_t known);

/* Any number of rows, with the table's columns in the order of query/scan.h. Those that the scan
 * does not read may be {0}. Strings are never null. Returns query_run_is_hungry. */
bool query_run_feed(struct query_run *run, const struct row_batch *rows);
/* Feeds `tcp` or `events` row by row. Rows wait in the run until there is a batch of them, or
 * progress, or the finish. The call for the other table is NULL, and both are if the run fails
 * here for want of memory. */
struct event_handler query_run_handler(struct query_run *run);
/* Says that all rows before this time have been fed. Windows that end by then are given and freed,
 * and a row that comes for one later is counted as late and left out. */
void query_run_progress(struct query_run *run, int64_t time_ns);
/* Gives all that is left, the last partial window too. Once only. */
bool query_run_finish(struct query_run *run, struct error *err);

struct query_counts query_run_counts(const struct query_run *run);
/* Describes the next field that the query names and no event has had: "no event had a field
 * 'staus'; did you mean 'status'?". Start *position at 0. False when there are no more, and when
 * there was no event. */
bool query_run_next_missing(const struct query_run *run, size_t *position, struct error *warning);
