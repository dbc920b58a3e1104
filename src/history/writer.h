/* Writes rounds into a recording, and decides where its chunks end. What was given since the last
 * commit is only in memory. It belongs to one thread at a time, and its calls can block. */
#pragma once
#include "history/batch.h"
#include "history/store.h"

struct writer;

struct writer_counts {
    uint64_t saved; /* samples, so far */
    uint64_t dropped;
    uint64_t bytes;
};

/* Copies the options, and touches no file. NULL when out of memory. */
struct writer *writer_new(const struct store_options *options);
/* What was not committed is lost. Accepts NULL. */
void writer_free(struct writer *writer);

/* Opens the file now, rather than when there is something to write. */
bool writer_open(struct writer *writer, bool *is_refused, struct error *err);
void writer_set_limits(struct writer *writer, struct store_limits limits);

/* After any failure it can go on. It then holds up to a chunk's rounds for the next try, and
 * drops them when there are more. */
bool writer_add(struct writer *writer, const struct batch *batch, struct error *err);
bool writer_commit(struct writer *writer, struct error *err);
/* Commits, and leaves the file as small as it can be. Only writer_free may follow. */
bool writer_finish(struct writer *writer, struct error *err);

struct writer_counts writer_counts(const struct writer *writer);
