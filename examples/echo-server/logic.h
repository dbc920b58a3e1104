/* The business logic pool: a queue, and threads that come and go with its load.
 *
 * A task that finds no thread waiting starts one, up to the limit. For each second in which a
 * thread was spare throughout, one leaves, down to a single one. */
#pragma once
#include "counters.h"
#include "queue.h"

#include <stdbool.h>
#include <uv.h>

/* Start one with its first two fields. */
struct logic {
    size_t max_threads;
    struct tacho *stats;

    uv_mutex_t lock;
    uv_cond_t has_work;
    uv_cond_t is_deserted;
    struct queue queue;
    size_t thread_count;
    size_t busy_count;
    uint64_t spare_since_ns;
    uv_thread_t leaver; /* the last thread to leave, which the next one joins */
    bool has_leaver;
    bool is_stopping;
};

/* Returns libuv's code. */
int logic_open(struct logic *logic);
/* Waits for the tasks under way. Those in the queue, and later ones, never run. */
void logic_stop(struct logic *logic);
/* After logic_stop, once nobody submits any more. */
void logic_close(struct logic *logic);

/* Any thread. */
void logic_submit(struct logic *logic, struct task *task);
