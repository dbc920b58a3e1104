#include "support/unit.h"

#include "os/workers.h"

#include <stdatomic.h>

struct rig {
    uv_loop_t loop;
    uv_timer_t deadline;
    uv_sem_t release;
    struct workers *workers;
    struct job stuck;
    struct job quick[2];
    int quick_done;
    int quick_done_before_stuck;
};

static void wait_for_release(void *context)
{
    struct rig *rig = context;

    uv_sem_wait(&rig->release);
}

static void do_nothing(void *context)
{
    (void)context;
}

static void on_quick_done(void *context)
{
    struct rig *rig = context;

    if (++rig->quick_done == 2)
        uv_sem_post(&rig->release);
}

static void on_stuck_done(void *context)
{
    struct rig *rig = context;

    rig->quick_done_before_stuck = rig->quick_done;
    uv_timer_stop(&rig->deadline);
}

static void on_deadline(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

/* The stuck job is released only once the jobs before and after it are done. */
TEST(a_job_that_hangs_holds_up_no_other)
{
    static struct rig rig;
    struct error err;

    assert_int_equal(uv_loop_init(&rig.loop), 0);
    assert_int_equal(uv_sem_init(&rig.release, 0), 0);
    uv_timer_init(&rig.loop, &rig.deadline);
    uv_timer_start(&rig.deadline, on_deadline, 30000, 0);
    rig.workers = workers_open(&rig.loop, &err);
    rig.stuck = (struct job){wait_for_release, on_stuck_done, &rig};
    rig.quick[0] = rig.quick[1] = (struct job){do_nothing, on_quick_done, &rig};
    workers_submit(rig.workers, &rig.quick[0]);
    workers_submit(rig.workers, &rig.stuck);
    workers_submit(rig.workers, &rig.quick[1]);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    assert_int_equal(rig.quick_done_before_stuck, 2);

    workers_close(rig.workers);
    uv_close((uv_handle_t *)&rig.deadline, NULL);
    uv_run(&rig.loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig.loop), 0);
    uv_sem_destroy(&rig.release);
}

enum { LIMIT = 128 };

struct crowd {
    uv_sem_t release;
    atomic_int started;
    int done;
    struct job jobs[LIMIT + 1];
};

static void start_and_wait(void *context)
{
    struct crowd *crowd = context;

    crowd->started++;
    uv_sem_wait(&crowd->release);
}

static void count_done(void *context)
{
    ((struct crowd *)context)->done++;
}

TEST(a_job_past_the_limit_waits_for_another_to_end)
{
    static struct crowd crowd;
    uv_loop_t loop;
    uv_timer_t deadline;
    struct error err;

    unit_cap_memory(256);
    assert_int_equal(uv_loop_init(&loop), 0);
    assert_int_equal(uv_sem_init(&crowd.release, 0), 0);
    uv_timer_init(&loop, &deadline);
    uv_timer_start(&deadline, on_deadline, 30000, 0);

    struct workers *workers = workers_open(&loop, &err);
    for (size_t i = 0; i < COUNT_OF(crowd.jobs); i++) {
        crowd.jobs[i] = (struct job){start_and_wait, count_done, &crowd};
        workers_submit(workers, &crowd.jobs[i]);
    }
    WHILE (crowd.started < LIMIT)
        uv_run(&loop, UV_RUN_NOWAIT);
    for (int tries = 0; tries < 10; tries++) /* each turn is a chance to start another thread */
        uv_run(&loop, UV_RUN_ONCE);
    assert_int_equal(crowd.started, LIMIT);

    for (size_t i = 0; i < COUNT_OF(crowd.jobs); i++)
        uv_sem_post(&crowd.release);
    WHILE (crowd.done <= LIMIT)
        uv_run(&loop, UV_RUN_NOWAIT);
    workers_close(workers);
    uv_close((uv_handle_t *)&deadline, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    uv_sem_destroy(&crowd.release);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_hangs_holds_up_no_other),
        cmocka_unit_test(a_job_past_the_limit_waits_for_another_to_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
