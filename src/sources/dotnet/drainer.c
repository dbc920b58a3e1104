#include "sources/dotnet/drainer.h"

#include "base/calendar.h"
#include "os/clock.h"

enum { STACK_BYTES = 512 << 10 };

uint64_t drainer_now_ms(void)
{
    return clock_monotonic_ns() / NS_PER_MS;
}

bool drainer_is_due(struct drainer_turn *turn, uint64_t due_ms)
{
    if (due_ms > turn->now_ms && due_ms < turn->next_ms)
        turn->next_ms = due_ms;
    return due_ms <= turn->now_ms;
}

bool drainer_init(struct drainer *drainer, void (*step)(void *context, struct drainer_turn *turn),
                  void *context, struct error *err)
{
    *drainer = (struct drainer){.step = step, .context = context};
    if (uv_mutex_init(&drainer->lock) != 0)
        return error_no_memory(err);
    if (uv_cond_init(&drainer->has_stepped) == 0)
        return true;
    uv_mutex_destroy(&drainer->lock);
    return error_no_memory(err);
}

static void join(struct drainer *drainer)
{
    if (drainer->is_joinable)
        uv_thread_join(&drainer->thread);
    drainer->is_joinable = false;
}

void drainer_release(struct drainer *drainer)
{
    join(drainer);
    uv_cond_destroy(&drainer->has_stepped);
    uv_mutex_destroy(&drainer->lock);
}

static void close_handles(struct drainer *drainer)
{
    uv_close((uv_handle_t *)&drainer->wake, NULL);
    uv_close((uv_handle_t *)&drainer->timer, NULL);
}

static void on_timer(uv_timer_t *timer);

static void take_step(struct drainer *drainer)
{
    uv_mutex_lock(&drainer->lock);

    struct drainer_turn turn = {drainer_now_ms(), UINT64_MAX};
    drainer->step(drainer->context, &turn);
    drainer->is_running = turn.is_busy;
    if (!turn.is_busy)
        close_handles(drainer);
    else if (turn.next_ms < UINT64_MAX)
        uv_timer_start(&drainer->timer, on_timer, turn.next_ms - turn.now_ms, 0);
    uv_cond_broadcast(&drainer->has_stepped);
    uv_mutex_unlock(&drainer->lock);
}

static void on_timer(uv_timer_t *timer)
{
    take_step(timer->loop->data);
}

static void on_wake(uv_async_t *wake)
{
    take_step(wake->loop->data);
}

/* After its last step it takes the lock no more, so it can be joined with the lock held. */
static void run(void *context)
{
    struct drainer *drainer = context;
    char space[DRAINER_SPACE_SIZE];

    drainer->space = space;
    uv_run(&drainer->loop, UV_RUN_DEFAULT);
    uv_loop_close(&drainer->loop);
    drainer->space = NULL;
}

static int start_thread(struct drainer *drainer)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    int status = uv_loop_init(&drainer->loop);

    if (status != 0)
        return status;
    drainer->loop.data = drainer;
    if ((status = uv_async_init(&drainer->loop, &drainer->wake, on_wake)) == 0) {
        uv_timer_init(&drainer->loop, &drainer->timer);
        if ((status = uv_thread_create_ex(&drainer->thread, &options, run, drainer)) == 0)
            return 0;
        close_handles(drainer);
    }
    run(drainer);
    return status;
}

bool drainer_start(struct drainer *drainer, struct error *err)
{
    if (!drainer->is_running) {
        join(drainer);

        int status = start_thread(drainer);
        if (status != 0)
            return error_set(err, "cannot start a thread: %s", uv_strerror(status));
        drainer->is_running = drainer->is_joinable = true;
    }
    drainer_wake(drainer);
    return true;
}

void drainer_wake(struct drainer *drainer)
{
    if (drainer->is_running)
        uv_async_send(&drainer->wake);
}

bool drainer_wait(struct drainer *drainer, uint64_t until_ms)
{
    uint64_t now_ms = drainer_now_ms();

    return drainer->is_running && now_ms < until_ms &&
           uv_cond_timedwait(&drainer->has_stepped, &drainer->lock,
                             (until_ms - now_ms) * NS_PER_MS) == 0;
}
