/* A query and a run of it, whose result is kept as text: "a,1;b,2" for two rows. A null is "null",
 * a datetime is its seconds since 1970 and an "s", and fields are "name=value name=value". */
#pragma once
#include "query/run.h"

#define TRIAL_NOW_S 1000

struct trial {
    struct query *query;
    struct query_run *run;
    struct event_handler handler;
    struct buffer rows;
};

/* Fails the test if the query does not compile. now() is TRIAL_NOW_S. */
void trial_open(struct trial *trial, const char *text, struct query_options options,
                struct query_limits limits);
/* The rows that have come since the last call, valid until the run is next used. */
const char *trial_take(struct trial *trial);
/* Finishes the run, which must succeed, checks the rows that have not been taken, and closes. */
void trial_end(struct trial *trial, const char *expected);
/* Finishes the run, which must fail with this in its message, and closes. */
void trial_end_failed(struct trial *trial, const char *part);
void trial_close(struct trial *trial);
