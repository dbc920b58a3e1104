#include "os/workers.h"

#include "base/calendar.h"
#include "os/clock.h"

#include <stdlib.h>

enum {
    PATIENCE_MS = 10,
    CLOSING_MS = 200,
    MAX_THREADS = 128,
    STACK_BYTES = 1 << 20,
    SPARE_MS = 5000
};

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static _Thread_local bool is_kept;

struct queue {
    struct job *first;
    struct job *last;
};

struct workers {
    uv_prepare_t dispatch; /* hands over what was submitted, just before the loop sleeps */
    uv_timer_t patience;   /* runs while jobs wait for a thread */
    uv_async_t wake_loop;
    int open_handles;
    struct queue submitted;

    uv_mutex_t lock; /* guards all that follows */
    uv_cond_t has_work;
    uv_cond_t thread_ended;
    struct queue waiting;
    struct queue finished;
    uv_thread_t threads[MAX_THREADS];
    size_t thread_count;
    uv_thread_t retired; /* for the loop to join */
    bool has_retired;
    uint64_t needed_ns; /* when all threads were last at work, or one retired */
    size_t idle_threads;
    size_t live_threads;
    bool is_closing;
};

static void queue_push(struct queue *queue, struct job *job)
{
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static struct job *queue_pop(struct queue *queue)
{
    struct job *job = queue->first;

    if (job)
        queue->first = job->next;
    return job;
}

void workers_keep_this_thread(void)
{
    is_kept = true;
}

/* For a thread without a job. True if it is to end, since there has long been one too many. */
static bool retire(struct workers *self)
{
    if (is_kept || self->idle_threads == 0 || self->has_retired ||
        clock_monotonic_ns() - self->needed_ns < SPARE_MS * NS_PER_MS)
        return false;

    uv_thread_t *place = self->threads;
    self->retired = uv_thread_self();
    while (!uv_thread_equal(place, &self->retired))
        place++;
    *place = self->threads[--self->thread_count];
    self->has_retired = true;
    self->needed_ns = clock_monotonic_ns();
    return true;
}

static void work(void *argument)
{
    struct workers *self = argument;

    uv_mutex_lock(&self->lock);
    while (self->waiting.first || !self->is_closing) {
        struct job *job = queue_pop(&self->waiting);

        if (!job && retire(self))
            break;
        if (!job) {
            self->idle_threads++;
            uv_cond_wait(&self->has_work, &self->lock);
            self->idle_threads--;
            continue;
        }
        if (self->idle_threads == 0 && self->live_threads > 1)
            self->needed_ns = clock_monotonic_ns();
        uv_mutex_unlock(&self->lock);
        job->run(job->context);
        uv_mutex_lock(&self->lock);
        queue_push(&self->finished, job);
        /* One wake-up serves a whole batch. Should the next job hang, patience collects this. */
        if (!self->waiting.first && !self->is_closing)
            uv_async_send(&self->wake_loop);
    }
    self->live_threads--;
    uv_cond_signal(&self->thread_ended);
    uv_mutex_unlock(&self->lock);
}

/* Queues what was submitted and puts one more thread to work. If none can be started, the jobs
 * wait, and patience tries again. */
static void hand_over(struct workers *self)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};

    uv_mutex_lock(&self->lock);
    while (self->submitted.first)
        queue_push(&self->waiting, queue_pop(&self->submitted));
    if (self->waiting.first && self->idle_threads == 0 && self->thread_count < MAX_THREADS &&
        uv_thread_create_ex(&self->threads[self->thread_count], &options, work, self) == 0) {
        self->thread_count++;
        self->live_threads++;
    }
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->has_work);
}

/* Calls `done` for the jobs that have run, and says whether others still wait for a thread. */
static bool collect(struct workers *self)
{
    uv_mutex_lock(&self->lock);
    struct queue finished = self->finished;
    bool some_wait = self->waiting.first != NULL;
    uv_thread_t retired = self->retired;
    bool has_retired = self->has_retired;
    self->finished = (struct queue){0};
    self->has_retired = false;
    uv_mutex_unlock(&self->lock);

    if (has_retired)
        uv_thread_join(&retired);
    if (!some_wait)
        uv_timer_stop(&self->patience);
    for (struct job *job; (job = queue_pop(&finished));)
        job->done(job->context);
    return some_wait;
}

static void on_wake(uv_async_t *handle)
{
    collect(handle->data);
}

static void on_patience(uv_timer_t *handle)
{
    if (collect(handle->data))
        hand_over(handle->data);
}

static void on_dispatch(uv_prepare_t *handle)
{
    struct workers *self = handle->data;

    uv_prepare_stop(handle);
    uv_timer_start(&self->patience, on_patience, PATIENCE_MS, PATIENCE_MS);
    hand_over(self);
}

void workers_submit(struct workers *workers, struct job *job)
{
    queue_push(&workers->submitted, job);
    uv_prepare_start(&workers->dispatch, on_dispatch);
}

static void adopt(struct workers *self, uv_handle_t *handle)
{
    handle->data = self;
    uv_unref(handle);
    self->open_handles++;
}

struct workers *workers_open(uv_loop_t *loop, struct error *err)
{
    struct workers *self = calloc(1, sizeof *self);

    if (!self || uv_mutex_init(&self->lock) != 0 || uv_cond_init(&self->has_work) != 0 ||
        uv_cond_init(&self->thread_ended) != 0 ||
        uv_async_init(loop, &self->wake_loop, on_wake) != 0) {
        free(self);
        error_set(err, "cannot set up worker threads: out of memory or descriptors");
        return NULL;
    }
    uv_prepare_init(loop, &self->dispatch);
    uv_timer_init(loop, &self->patience);
    adopt(self, (uv_handle_t *)&self->wake_loop);
    adopt(self, (uv_handle_t *)&self->dispatch);
    adopt(self, (uv_handle_t *)&self->patience);
    return self;
}

static void on_closed(uv_handle_t *handle)
{
    struct workers *self = handle->data;

    if (--self->open_handles > 0)
        return;
    uv_mutex_lock(&self->lock);
    bool is_stuck = self->live_threads > 0;
    uv_mutex_unlock(&self->lock);
    if (is_stuck)
        return; /* that thread may yet come back for the lock */

    for (size_t i = 0; i < self->thread_count; i++)
        uv_thread_join(&self->threads[i]);
    uv_cond_destroy(&self->thread_ended);
    uv_cond_destroy(&self->has_work);
    uv_mutex_destroy(&self->lock);
    free(self);
}

void workers_close(struct workers *workers)
{
    if (!workers)
        return;
    uint64_t deadline_ns = clock_monotonic_ns() + CLOSING_MS * NS_PER_MS;

    hand_over(workers);
    uv_mutex_lock(&workers->lock);
    workers->is_closing = true;
    uv_cond_broadcast(&workers->has_work);
    for (uint64_t now_ns;
         workers->live_threads > 0 && (now_ns = clock_monotonic_ns()) < deadline_ns;)
        uv_cond_timedwait(&workers->thread_ended, &workers->lock, deadline_ns - now_ns);
    uv_mutex_unlock(&workers->lock);
    collect(workers);

    uv_close((uv_handle_t *)&workers->wake_loop, on_closed);
    uv_close((uv_handle_t *)&workers->dispatch, on_closed);
    uv_close((uv_handle_t *)&workers->patience, on_closed);
}
