#include "logic.h"

#define PATIENCE_NS UINT64_C(1000000000)

/* The static functions, but for `work`, are called with the lock held. */

static void run_next_task(struct logic *logic)
{
    struct task *task = queue_pop(&logic->queue);

    tacho_sub(logic->stats, LOGIC_QUEUE, 1);
    logic->busy_count++;
    uv_mutex_unlock(&logic->lock);

    tacho_add(logic->stats, LOGIC_EVENTS, 1);
    tacho_begin(logic->stats, LOGIC_THREADS_PROCESSING);
    task->run(task);
    tacho_end(logic->stats, LOGIC_THREADS_PROCESSING);

    uv_mutex_lock(&logic->lock);
    if (logic->busy_count-- == logic->thread_count)
        logic->spare_since_ns = uv_hrtime();
}

static bool is_one_too_many(const struct logic *logic)
{
    return logic->thread_count > 1 && uv_hrtime() - logic->spare_since_ns >= PATIENCE_NS;
}

static void join_leaver(struct logic *logic)
{
    if (logic->has_leaver)
        uv_thread_join(&logic->leaver);
    logic->has_leaver = false;
}

static void leave(struct logic *logic)
{
    join_leaver(logic);
    logic->leaver = uv_thread_self();
    logic->has_leaver = true;
    logic->spare_since_ns = uv_hrtime();
    if (--logic->thread_count == 0)
        uv_cond_signal(&logic->is_deserted);
}

static void work(void *context)
{
    struct logic *logic = context;

    tacho_add(logic->stats, LOGIC_THREADS_ACTIVE, 1);
    uv_mutex_lock(&logic->lock);
    while (!logic->is_stopping) {
        if (logic->queue.length > 0)
            run_next_task(logic);
        else if (is_one_too_many(logic))
            break;
        else
            uv_cond_timedwait(&logic->has_work, &logic->lock, PATIENCE_NS);
    }
    tacho_sub(logic->stats, LOGIC_THREADS_ACTIVE, 1);
    leave(logic);
    uv_mutex_unlock(&logic->lock);
}

static int add_thread(struct logic *logic)
{
    uv_thread_t thread;
    int code = uv_thread_create(&thread, work, logic);

    if (code == 0) {
        logic->thread_count++;
        logic->spare_since_ns = uv_hrtime();
    }
    return code;
}

int logic_open(struct logic *logic)
{
    int code;

    if ((code = uv_mutex_init(&logic->lock)) < 0 || (code = uv_cond_init(&logic->has_work)) < 0 ||
        (code = uv_cond_init(&logic->is_deserted)) < 0)
        return code;
    uv_mutex_lock(&logic->lock);
    code = add_thread(logic);
    uv_mutex_unlock(&logic->lock);
    return code;
}

void logic_stop(struct logic *logic)
{
    uv_mutex_lock(&logic->lock);
    logic->is_stopping = true;
    uv_cond_broadcast(&logic->has_work);
    while (logic->thread_count > 0)
        uv_cond_wait(&logic->is_deserted, &logic->lock);
    join_leaver(logic);
    tacho_sub(logic->stats, LOGIC_QUEUE, logic->queue.length);
    uv_mutex_unlock(&logic->lock);
}

void logic_close(struct logic *logic)
{
    uv_cond_destroy(&logic->is_deserted);
    uv_cond_destroy(&logic->has_work);
    uv_mutex_destroy(&logic->lock);
}

void logic_submit(struct logic *logic, struct task *task)
{
    uv_mutex_lock(&logic->lock);
    if (!logic->is_stopping) {
        queue_push(&logic->queue, task);
        tacho_add(logic->stats, LOGIC_QUEUE, 1);
        /* If no thread can be started, those that there are will get to the task. */
        if (logic->queue.length > logic->thread_count - logic->busy_count &&
            logic->thread_count < logic->max_threads)
            add_thread(logic);
        uv_cond_signal(&logic->has_work);
    }
    uv_mutex_unlock(&logic->lock);
}
