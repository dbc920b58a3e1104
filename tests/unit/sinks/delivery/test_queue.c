#include "os/disk.h"
#include "sinks/delivery/queue.h"
#include "sinks/delivery/spool.h"
#include "sinks/delivery/spool_format.h"
#include "support/scratch.h"
#include "support/sink_rig.h"

#include <stdlib.h>

enum { KEY = 7, BATCH_SIZE = 1000, VALUES = 3, MAX_BYTES = 64 << 10, DAY_S = 86400 };

struct scene {
    struct sink_rig rig;
    struct queue *queue;
    unsigned pushed, next; /* batches */
    size_t file_count;
};

static void on_ready(void *context)
{
    (void)context;
}

static void start(struct scene *scene, uint64_t key)
{
    const struct queue_options options = {"out", 1 << 20, .recent_bytes = 4 * (size_t)BATCH_SIZE,
                                          .is_spooled = true, .on_ready = on_ready};
    struct sink_context *context = &scene->rig.context;

    context->spool = spool_open(&(struct spool_options){".", MAX_BYTES}, context);
    context->spool_key = key;
    assert_non_null(scene->queue = queue_open(&options, context));
}

static void stop(struct scene *scene)
{
    queue_close(scene->queue);
    spool_close(scene->rig.context.spool);
    uv_run(&scene->rig.loop, UV_RUN_DEFAULT);
}

static bool count_file(void *context, const char *name)
{
    ((struct scene *)context)->file_count += strstr(name, ".spool") != NULL;
    return true;
}

static size_t count_files(struct scene *scene)
{
    scene->file_count = 0;
    assert_true(disk_list(".", count_file, scene, &(struct error){0}));
    return scene->file_count;
}

static struct scene *scene_new(void)
{
    struct scene *scene = calloc(1, sizeof *scene);

    assert_non_null(scene);
    sink_rig_open(&scene->rig);
    start(scene, KEY);
    return scene;
}

static void scene_free(struct scene *scene)
{
    stop(scene);
    sink_rig_close(&scene->rig);
    free(scene);
}

static void push(struct scene *scene, unsigned count)
{
    char batch[BATCH_SIZE + 1];

    while (count-- > 0) {
        snprintf(batch, sizeof batch, "%-*u", BATCH_SIZE, scene->pushed++);
        queue_push(scene->queue, text_from(batch), VALUES);
    }
    queue_end_round(scene->queue);
}

static unsigned take(struct scene *scene)
{
    const struct batch *batch;
    uint64_t number = 0;

    RUN_UNTIL(&scene->rig, (batch = queue_take(scene->queue, 1, SIZE_MAX)));
    assert_true(text_to_u64(text_trim((struct text){batch->data, batch->size}), &number));
    return (unsigned)number;
}

static void deliver_until(struct scene *scene, unsigned end)
{
    for (; scene->next < end; queue_acknowledge(scene->queue))
        assert_int_equal(take(scene), scene->next++);
}

TEST(a_request_that_hangs_goes_to_disk_and_a_restart_resumes_after_what_was_delivered)
{
    struct scene *scene = scene_new();

    push(scene, 1);
    assert_int_equal(take(scene), 0);
    RUN_UNTIL(&scene->rig, count_files(scene) == 1);
    push(scene, 20);
    queue_put_back(scene->queue);
    deliver_until(scene, 10);
    stop(scene);
    assert_int_equal(sink_rig_count_logged(&scene->rig, "out: 33 values wait in the spool"), 1);

    start(scene, KEY);
    push(scene, 2);
    deliver_until(scene, scene->pushed);
    queue_set_flowing(scene->queue, true);
    RUN_UNTIL(&scene->rig, count_files(scene) == 0);
    assert_true(queue_is_flushed(scene->queue));
    scene_free(scene);
}

TEST(the_bound_drops_the_oldest_and_every_value_is_counted_once)
{
    struct scene *scene = scene_new();

    queue_set_flowing(scene->queue, false);
    push(scene, 200);
    RUN_UNTIL(&scene->rig, queue_health(scene->queue).values_dropped > 0);
    struct sink_health health = queue_health(scene->queue);
    assert_int_equal(health.values_dropped + health.values_queued, 200 * VALUES);
    assert_in_range(health.values_queued / VALUES, 50, MAX_BYTES / BATCH_SIZE);

    scene->next = (unsigned)health.values_dropped / VALUES;
    deliver_until(scene, 200);
    queue_rewind(scene->queue);
    scene->next = take(scene);
    assert_in_range(scene->next, 197, 198);
    queue_put_back(scene->queue);
    deliver_until(scene, 200);
    assert_int_equal(queue_health(scene->queue).values_sent, health.values_queued);
    scene_free(scene);
}

TEST(a_newer_version_is_named_and_left_alone)
{
    struct scene *scene = scene_new();

    stop(scene);
    assert_true(disk_write(spool_format_name(KEY, 0).string, DISK_CREATE, 0,
                           TEXT_OF("TACHOSPL\2\0\0\0"), &(struct error){0}));
    start(scene, KEY);
    push(scene, 1);
    RUN_UNTIL(&scene->rig, count_files(scene) == 2);
    deliver_until(scene, 1);
    queue_set_flowing(scene->queue, true);
    RUN_UNTIL(&scene->rig, count_files(scene) == 1);
    assert_int_equal(sink_rig_count_logged(&scene->rig, "0.spool has format version 2"), 1);
    scene_free(scene);
}

TEST(the_files_of_a_removed_output_go_after_a_week)
{
    struct scene *scene = scene_new();
    uv_fs_t request;

    push(scene, 6);
    stop(scene);
    assert_int_equal(count_files(scene), 2);
    uv_fs_utime(NULL, &request, spool_format_name(KEY, 0).string, DAY_S, DAY_S, NULL);
    uv_fs_req_cleanup(&request);

    start(scene, KEY + 1);
    RUN_UNTIL(&scene->rig, count_files(scene) == 1);
    assert_true(queue_is_flushed(scene->queue));
    scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(
            a_request_that_hangs_goes_to_disk_and_a_restart_resumes_after_what_was_delivered),
        TEST_IN_FOLDER(the_bound_drops_the_oldest_and_every_value_is_counted_once),
        TEST_IN_FOLDER(a_newer_version_is_named_and_left_alone),
        TEST_IN_FOLDER(the_files_of_a_removed_output_go_after_a_week),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
