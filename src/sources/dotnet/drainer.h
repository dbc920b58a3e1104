/* The thread that talks to .NET processes. An application whose events are not read cannot exit, so
 * this thread does nothing that can block. It exists only while its work has a connection open.
 *
 * One lock guards all that the thread and its owner share. Its holder must not block either. */
#pragma once
#include "base/error.h"

#include <uv.h>

enum { DRAINER_SPACE_SIZE = 64 << 10 };

/* What a step finds out, which starts as `{now_ms, UINT64_MAX}`. */
struct drainer_turn {
    uint64_t now_ms;
    uint64_t next_ms; /* when there is more to do, unless something comes before */
    bool is_busy;     /* a connection is open */
};

struct drainer {
    uv_mutex_t lock;
    uv_loop_t loop; /* the thread's */
    char *space;    /* for what it has just read */

    /* Private. */
    void (*step)(void *context, struct drainer_turn *turn);
    void *context;
    uv_cond_t has_stepped;
    uv_async_t wake;
    uv_timer_t timer;
    uv_thread_t thread;
    bool is_running;
    bool is_joinable;
};

uint64_t drainer_now_ms(void);
/* Whether that time has come. If not, there will be a step when it has. */
bool drainer_is_due(struct drainer_turn *turn, uint64_t due_ms);

/* The step runs on the thread with the lock, whenever it is woken or its time has come. */
bool drainer_init(struct drainer *drainer, void (*step)(void *context, struct drainer_turn *turn),
                  void *context, struct error *err);
/* Without the lock. Waits for a step to find nothing open. */
void drainer_release(struct drainer *drainer);

/* The rest want the lock held. */

/* Starts the thread if there is none, and has it step. */
bool drainer_start(struct drainer *drainer, struct error *err);
/* Has it step, if it runs. Also for the thread itself. */
void drainer_wake(struct drainer *drainer);
/* Lets go of the lock until the next step. False if the time is up, or the thread has ended. */
bool drainer_wait(struct drainer *drainer, uint64_t until_ms);
