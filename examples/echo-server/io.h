/* A thread of the I/O pool: an event loop, and an inbox through which other threads reach it. */
#pragma once
#include "counters.h"
#include "queue.h"

#include <stdbool.h>
#include <uv.h>

/* Start one with its first two fields. */
struct io_thread {
    struct tacho *stats;
    void (*close_socket)(uv_tcp_t *socket); /* called for each that is open when it stops */

    uv_loop_t loop;
    uv_thread_t thread;
    uv_async_t bell;
    uv_mutex_t lock;
    struct queue inbox;
    bool is_stopping;
};

/* Returns libuv's code. */
int io_start(struct io_thread *io);
/* Runs what is in the inbox, closes the sockets and waits for the thread. */
void io_stop(struct io_thread *io);

/* Any thread, until io_stop. The task runs as an event of this one. */
void io_post(struct io_thread *io, struct task *task);

/* These two go around all that the thread does in answer to an event. */
void io_begin_event(struct io_thread *io);
void io_end_event(struct io_thread *io);
