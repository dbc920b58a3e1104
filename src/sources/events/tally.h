/* A synthetic object at work: events go through its query, and the windows that come out are kept
 * as instances with running totals. It goes by the events' time alone, so a replay gives what the
 * live run gave. One thread at a time. */
#pragma once
#include "model/frame.h"
#include "query/run.h"
#include "sources/events/synthetic.h"

enum {
    /* A silent instance reads 0 for the longer of these, and then goes. */
    TALLY_LINGER_MS = 60000,
    TALLY_LINGER_WINDOWS = 10,
};

struct tally;

/* The object must outlive it. */
struct tally *tally_new(const struct synthetic *synthetic, struct error *err);
void tally_free(struct tally *tally);

/* Both live as long as the tally. */
const struct schema *tally_schema(const struct tally *tally);
const struct scan *tally_scan(const struct tally *tally);
int64_t tally_window_ns(const struct tally *tally);
int64_t tally_linger_ns(const struct tally *tally);

/* Starts a run of the query, with no instances, for the caller to feed. Its progress closes
 * windows. It lives until the next start or stop. */
struct query_run *tally_start(struct tally *tally, struct error *err);
void tally_stop(struct tally *tally);

/* Closes the windows that end by this time, and gives the frame a row for each instance. */
void tally_fill(struct tally *tally, int64_t until_ns, struct frame *frame);
/* Describes what the events so far show to be amiss with the query: a field that none has had, or
 * a counter that was given text. Each comes once. False when there is no more for now. */
bool tally_next_warning(struct tally *tally, struct error *warning);
