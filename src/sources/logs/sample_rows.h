/* Feeds a query's tables `counters` and `customMetrics` with cooked values: from rounds, or
 * straight from a recording. One thread at a time. */
#pragma once
#include "history/history.h"
#include "query/run.h"

struct sample_rows;

/* The run outlives it. NULL when out of memory. */
struct sample_rows *sample_rows_new(const struct query *query, struct query_run *run);
void sample_rows_free(struct sample_rows *rows);

/* False when out of memory. */
bool sample_rows_feed_round(struct sample_rows *rows, const struct round *round, struct error *err);
/* Reads only the series and the part of this range that the query's filters let through. */
bool sample_rows_feed_history(struct sample_rows *rows, struct history *history, int64_t since_ns,
                              int64_t until_ns, struct error *err);
