/* Requests from outside to stop or to reload, brought to the loop. One listener a process.
 *
 * A request to stop always ends the process: if it is still there after SIGNALS_GRACE_MS, because
 * the loop is stuck writing to a full pipe, say, it exits on the spot with status 0. */
#pragma once
#include "base/error.h"

#include <uv.h>

enum { SIGNALS_GRACE_MS = 1700 };

struct signal_listener {
    void (*on_stop)(void *context);   /* SIGTERM, SIGINT, Ctrl-C */
    void (*on_reload)(void *context); /* SIGHUP; if NULL, that keeps its usual meaning */
    void *context;
};

/* Does not keep the loop running. A stop that was requested earlier is delivered too. */
bool signals_listen(uv_loop_t *loop, struct signal_listener listener, struct error *err);
/* Run the loop afterwards to finish closing. */
void signals_close(void);

/* Any thread, or a signal handler. */
void signals_request_stop(void);
void signals_request_reload(void);
/* For work that has no loop: it calls signals_install, and then asks now and again. */
bool signals_stop_is_requested(void);

/* Each system's own. After the first, a write to a closed pipe or socket, or past the limit of a
 * file's size, fails instead of ending the process. The second makes its signals request a
 * stop or a reload. */
void signals_ignore_broken_pipes(void);
void signals_install(bool has_reload);
/* After that, for work that has a file to remove if it ends early: a stop or a hang-up also ends a
 * wait for input, and passing the limit on a file's size fails the write. */
void signals_allow_tidying(void);
