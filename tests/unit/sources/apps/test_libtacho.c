/* The library, seen through the reader. */
#include "instance.h"
#include "support/app_rig.h"
#include "support/unit.h"

#include <string.h>
#include <uv.h>

enum { BYTES, QUEUE, LATENCY, HEAT, HITS, BUSY, COUNTERS };
enum { COUNTS = 20000, CROWD = SEGMENT_MAX_SHARDS + 20 };

static const struct tacho_counter counters[COUNTERS] = {
    [BYTES] = {"Bytes", TACHO_TOTAL, "Bytes read."},
    [QUEUE] = {"Queue", TACHO_LEVEL},
    [LATENCY] = {"Latency", TACHO_DURATION},
    [HEAT] = {"Heat", TACHO_VALUE},
    [HITS] = {"% Hits", TACHO_RATIO},
    [BUSY] = {"Busy", TACHO_BUSY},
};

static struct app_rig rig;
static struct tacho *stats;
static uv_barrier_t barrier;

static void start(void)
{
    app_rig_open(&rig);
    assert_non_null(stats = tacho_open("Server", "blue", counters, COUNTERS));
}

static void finish(void)
{
    tacho_close(stats);
    app_rig_close(&rig);
}

static struct cell cell_of(const char *counter)
{
    app_rig_read(&rig);

    struct cell cell = app_rig_cell(&rig, "blue", counter);
    assert_true(cell.is_present);
    return cell;
}

TEST(each_call_reaches_its_counter)
{
    start();
    tacho_add(stats, BYTES, UINT64_C(5) << 32);
    tacho_add(stats, QUEUE, 7);
    tacho_sub(stats, QUEUE, 2);
    tacho_observe(stats, LATENCY, 300);
    tacho_observe(stats, LATENCY, 500);
    tacho_set(stats, HEAT, 9);
    tacho_set(stats, HEAT, -40);
    tacho_observe(stats, HITS, 0);
    tacho_observe(stats, HITS, 77);

    assert_int_equal(cell_of("Bytes").value, UINT64_C(5) << 32);
    assert_int_equal(cell_of("Bytes/sec").value, UINT64_C(5) << 32);
    assert_int_equal(cell_of("Queue").value, 5);
    assert_int_equal(cell_of("Queue +/sec").value, 7);
    assert_int_equal(cell_of("Queue -/sec").value, 2);
    assert_int_equal(cell_of("Latency").value, 800);
    assert_int_equal(cell_of("Latency").second, 2);
    assert_int_equal(cell_of("Heat").value, -40);
    assert_int_equal(cell_of("% Hits").value, 1);
    assert_int_equal(cell_of("% Hits").second, 2);
    assert_string_equal(rig.frames[0]->schema->counters[1].help, "Bytes read.");
    finish();
}

static void count_every_way(struct tacho *instance, size_t counter)
{
    tacho_set(instance, counter, 1);
    tacho_add(instance, counter, 10);
    tacho_sub(instance, counter, 100);
    tacho_observe(instance, counter, 1000);
    tacho_begin(instance, counter);
    tacho_end(instance, counter);
}

TEST(calls_that_do_not_apply_do_nothing)
{
    start();
    count_every_way(NULL, BYTES);
    count_every_way(stats, COUNTERS);
    count_every_way(stats, SIZE_MAX);
    count_every_way(stats, BYTES);
    count_every_way(stats, HEAT);
    tacho_close(NULL);
    assert_int_equal(cell_of("Bytes").value, 10);
    assert_int_equal(cell_of("Heat").value, 1);
    finish();
}

static void end_work(void *unused)
{
    (void)unused;
    tacho_end(stats, BUSY);
}

/* Once its clock has moved on. */
static struct cell busy_after(struct cell before)
{
    struct cell after;

    WHILE ((after = cell_of("Busy")).second <= before.second)
        continue;
    return after;
}

TEST(work_counts_while_in_progress_and_may_end_on_another_thread)
{
    uv_thread_t thread;

    start();
    tacho_begin(stats, BUSY);
    tacho_begin(stats, BUSY);

    struct cell before = cell_of("Busy");
    struct cell after = busy_after(before);
    assert_int_equal(after.value - before.value, 2 * (after.second - before.second));

    tacho_end(stats, BUSY);
    assert_int_equal(uv_thread_create(&thread, end_work, NULL), 0);
    uv_thread_join(&thread);
    before = cell_of("Busy");
    assert_true(before.value >= after.value);
    assert_int_equal(busy_after(before).value, before.value);
    finish();
}

/* All have their lease, or none, before any goes on. */
static void count_together(void *unused)
{
    (void)unused;
    tacho_add(stats, BYTES, 1);
    uv_barrier_wait(&barrier);
    for (int i = 1; i < COUNTS; i++)
        tacho_add(stats, BYTES, 1);
}

static void run_threads(unsigned count)
{
    uv_thread_t threads[CROWD];

    assert_int_equal(uv_barrier_init(&barrier, count), 0);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(uv_thread_create(&threads[i], count_together, NULL), 0);
    for (unsigned i = 0; i < count; i++)
        uv_thread_join(&threads[i]);
    uv_barrier_destroy(&barrier);
}

static uint64_t shared_bytes(void)
{
    return stats->shared[BYTES];
}

TEST(more_threads_than_shards_lose_nothing)
{
    start();
    run_threads(CROWD);
    assert_int_equal(cell_of("Bytes").value, CROWD * COUNTS);
    assert_true(shared_bytes() > 0);
    finish();
}

TEST(threads_that_come_and_go_hand_their_shards_on)
{
    enum { THREADS = 8, GENERATIONS = 2 * SEGMENT_MAX_SHARDS / THREADS };

    start();
    for (int i = 0; i < GENERATIONS; i++)
        run_threads(THREADS);
    assert_int_equal(cell_of("Bytes").value, GENERATIONS * THREADS * COUNTS);
    assert_int_equal(shared_bytes(), 0);
    finish();
}

static void assert_refused(const char *object, const char *instance,
                           const struct tacho_counter *table, size_t count, const char *reason)
{
    assert_null(tacho_open(object, instance, table, count));
    assert_contains(tacho_last_error(), reason);
}

TEST(names_outside_the_limits_are_refused_with_the_reason)
{
    static const char *const cases[][3] = {
        {NULL, "a", "the object's name is empty"},
        {"A", "", "the instance's name is empty"},
        {"A(1)", "a", "\"A(1)\", may not have ("},
        {"A\\B", "a", "may not have \\"},
        {"A", "a#1", "may not have #"},
        {"A", "a/b", "may not have /"},
        {"A", "*", "may not have *"},
        {"A", "_TOTAL", "kept for the sum"},
        {"Memory ", "a", "ends with a space"},
        {"mEMORY", "a", "kept for the system"},
        {"_Memory.", "a", "kept for the system"},
        {"Network-Interface", "a", "kept for the system"},
        {"Logical Disk", "a", "kept for the system"},
        {".NET Mine", "a", "kept for the system"},
        {"Tacho Output", "a", "kept for the system"},
        {"238", "a", "taken for an index"},
        {"A", "a\nb", "control character"},
        {"A", "a\xC2\x9B", "control character"},
        {"A", "caf\xE9", "not UTF-8"},
        {"A", "\xC0\xAF", "not UTF-8"},
        {"A", "\xED\xA0\x80", "not UTF-8"},
    };
    char name[SEGMENT_MAX_NAME + 2] = "";

    app_rig_open(&rig);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1], counters, COUNTERS, cases[i][2]);
    memset(name, 'x', SEGMENT_MAX_NAME + 1);
    assert_refused("A", name, counters, COUNTERS, "longer than 127 bytes");
    assert_non_null(stats = tacho_open("Memory Pool \xF0\x9F\x8C\x8A", name + 1, counters, 1));
    finish();
}

TEST(tables_outside_the_limits_are_refused_with_the_reason)
{
    static const struct tacho_counter clash[] = {{"Reads", TACHO_TOTAL},
                                                 {"READS/sec", TACHO_VALUE}};
    static const struct tacho_counter gap[2] = {{"Reads", TACHO_TOTAL}};

    assert_refused("A", "a", NULL, 1, "no counters");
    assert_refused("A", "a", counters, 0, "no counters");
    assert_refused("A", "a", counters, 257, "limit of 256");
    assert_refused("A", "a", clash, 2, "two counters would be shown as \"Reads/sec\"");
    assert_refused("A", "a", gap, 2, "the name of counter 1 is empty");
    assert_refused("A", "a", &(struct tacho_counter){"X"}, 1, "unknown kind 0");
    assert_refused("A", "a", &(struct tacho_counter){"X", TACHO_RATE, "\x1B"}, 1,
                   "the help of counter 0 has a control character");
}

TEST(a_folder_that_cannot_be_made_is_named)
{
    app_rig_open(&rig);
    uv_os_setenv(FOLDER_VARIABLE, app_rig_path(&rig, "no/such"));
    assert_refused("A", "a", counters, COUNTERS, "cannot make the folder");
    assert_contains(tacho_last_error(), "no/such: ");
    app_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_reaches_its_counter),
        cmocka_unit_test(calls_that_do_not_apply_do_nothing),
        cmocka_unit_test(work_counts_while_in_progress_and_may_end_on_another_thread),
        cmocka_unit_test(more_threads_than_shards_lose_nothing),
        cmocka_unit_test(threads_that_come_and_go_hand_their_shards_on),
        cmocka_unit_test(names_outside_the_limits_are_refused_with_the_reason),
        cmocka_unit_test(tables_outside_the_limits_are_refused_with_the_reason),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
