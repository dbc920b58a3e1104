/* Threads for whatever can block, so that the loop never does.
 *
 * Jobs that are submitted together run one after another on a single thread, which is the
 * cheapest way to run quick ones. When a job keeps others waiting for 10 ms, they get another
 * thread. So a job that hangs holds up nothing else, and there are never more threads than there
 * were jobs at one time. One that has been spare for 5 s ends. All calls but the last are for the
 * loop thread.
 *
 * Jobs do not keep the loop running: whoever waits for one holds a timer as its deadline. */
#pragma once
#include "base/error.h"

#include <uv.h>

struct job {
    void (*run)(void *context);  /* on a worker */
    void (*done)(void *context); /* afterwards, on the loop; may free or submit the job */
    void *context;
    struct job *next; /* private */
};

struct workers;

/* Starts no thread before the first job. */
struct workers *workers_open(uv_loop_t *loop, struct error *err);
/* Gives the jobs under way a moment to end, and calls their `done`. One that is stuck is left to
 * its thread, with its memory, and is never done. Run the loop afterwards to finish closing. */
void workers_close(struct workers *workers);

/* The job cannot be withdrawn: it and its context must live until `done` is called. */
void workers_submit(struct workers *workers, struct job *job);

/* For a job that leaves something behind which would end with its thread, as a child process can.
 */
void workers_keep_this_thread(void);
