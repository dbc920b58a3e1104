/* The inside of a run. Each step of the program has a stage, and a batch goes through them in turn.
 *
 * There is one batch at a time: run->columns, with a place for each slot. A stage either changes it
 * and lets it go on, or swallows it and later puts rows of its own there. */
#pragma once
#include "query/program.h"
#include "query/run.h"

enum { BATCH_ROWS = 1024 }; /* so that a batch stays in the processor's cache */

struct stage {
    struct query_run *run;
    const struct step *step;
    struct workspace workspace; /* for the batch that is going through */
    void *state;                /* zeroed at first */
};

/* Only `push` is a must. A failure goes into the run's budget. */
struct stage_class {
    size_t state_size;
    /* Takes the batch, which is not empty, and says how many rows go on. */
    size_t (*push)(struct stage *stage, size_t rows);
    /* Is told of progress, and gives what holds for the stages after it: INT64_MIN for nothing. */
    int64_t (*advance)(struct stage *stage, int64_t time_ns);
    void (*finish)(struct stage *stage);
    void (*release)(struct stage *stage);
};

extern const struct stage_class compute_stage, filter_stage, take_stage, distinct_stage, sort_stage,
    shift_stage, summarize_stage;

struct query_run {
    const struct query *query;
    struct query_limits limits;
    struct query_receiver receiver;
    struct budget budget;
    struct arena arena; /* for what lasts as long as the run */
    struct query_counts counts;
    struct column *columns;
    struct column *outputs;
    struct stage *stages;
    size_t first_open; /* what the stages before this one give is no longer wanted */
    struct transfer_feed *transfers;
    struct event_feed *events;
};

/* Sends the batch in run->columns through all stages, or through those after one. False when no
 * more is wanted from there. */
bool run_push(struct query_run *run, size_t rows);
bool stage_emit(struct stage *stage, size_t rows);
/* False, and the run fails, if it has been stopped or its time is up. */
bool run_may_go_on(struct query_run *run);
/* A hash of the step's keys for each row of the batch, or NULL. *is_same says that all rows have
 * the first. */
uint64_t *stage_hash_keys(struct stage *stage, size_t rows, bool *is_same);

/* These make batches of single rows. Opening sets the run's member, closing takes NULL, and a
 * context is the run. */

bool transfer_feed_open(struct query_run *run);
void transfer_feed_add(void *context, const struct transfer *transfer);
void transfer_feed_flush(struct query_run *run);
void transfer_feed_close(struct transfer_feed *feed);

bool event_feed_open(struct query_run *run);
void event_feed_add(void *context, const struct event *event);
void event_feed_flush(struct query_run *run);
void event_feed_close(struct event_feed *feed);
