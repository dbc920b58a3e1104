#include "formats/perf_rows.h"
#include "support/block_rig.h"

#define NAMES                                                                                      \
    "2|Work|230|Process|232|Thread|684|Elapsed Time|784|ID Process|804|ID Thread|3000|Process ID|" \
    "3002|Pool"
#define WORK                \
    {                       \
        2, COUNTER_DELTA, 8 \
    }
#define START                   \
    {                           \
        684, COUNTER_ELAPSED, 8 \
    }

/* Each instance's values are its work, pid, start and thread id. */
#define PROCESS 230, FAKE_COUNTERS(WORK, {784, COUNTER_VALUE, 8}, START)
#define THREAD 232, FAKE_COUNTERS(WORK, {784, COUNTER_VALUE, 8}, START, {804, COUNTER_VALUE, 8})
#define POOL_WITH_PID 3002, FAKE_COUNTERS(WORK, {3000, COUNTER_VALUE, 8})
#define POOL 3002, FAKE_COUNTERS(WORK)

#define FEED(rig, object, ...) \
    block_rig_feed(rig, fake_block_at(0, FAKE_OBJECTS({object, FAKE_INSTANCES(__VA_ARGS__)})))

static struct block_rig *new_rig(void)
{
    return block_rig_new("\\*\\Work", NAMES, (struct perf_labeller){0});
}

TEST(a_process_keeps_its_rate_when_it_is_renumbered)
{
    struct block_rig *rig = new_rig();

    FEED(rig, PROCESS, {"svc", {10, 4, 50}}, {"svc", {9000, 8, 60}});
    FEED(rig, PROCESS, {"svc", {9007, 8, 60}});
    assert_text(block_rig_values(rig), "\\Process(svc)\\Work=7;");
    block_rig_free(rig);
}

TEST(so_do_all_its_counters_of_whatever_type)
{
    const struct fake_counter *counters =
        FAKE_COUNTERS({784, COUNTER_VALUE, 8}, WORK, {6, COUNTER_VALUE, 8}, {8, COUNTER_DELTA, 8});
    struct block_rig *rig = block_rig_new("\\*\\*", "", (struct perf_labeller){0});

    block_rig_feed(
        rig, fake_block_at(0, FAKE_OBJECTS({1, counters,
                                            FAKE_INSTANCES({"a", {4}}, {"a", {8, 10, 1, 100}})})));
    block_rig_feed(
        rig, fake_block_at(1, FAKE_OBJECTS({1, counters, FAKE_INSTANCES({"a", {8, 12, 5, 103}})})));
    assert_text(block_rig_values(rig), "\\1(a)\\784=8;\\1(a)\\2=2;\\1(a)\\6=5;\\1(a)\\8=3;");
    block_rig_free(rig);
}

TEST(a_pid_that_is_used_again_is_another_process)
{
    struct block_rig *rig = new_rig();

    FEED(rig, PROCESS, {"svc", {10, 4, 50}});
    FEED(rig, PROCESS, {"svc", {500, 4, 70}});
    assert_text(block_rig_values(rig), "\\Process(svc)\\Work=-;");
    block_rig_free(rig);
}

TEST(idle_and_the_total_share_pid_0_and_the_totals_start_moves)
{
    struct block_rig *rig = new_rig();

    FEED(rig, PROCESS, {"Idle", {1, 0, 50}}, {"_Total", {1, 8, 50}}, {"_Total", {10, 0, 100}});
    FEED(rig, PROCESS, {"Idle", {2, 0, 50}}, {"_Total", {3, 8, 50}}, {"_Total", {13, 0, 200}});
    assert_text(block_rig_instances(rig), "Idle{pid=0};_Total#1{pid=8};_Total!;");
    assert_text(block_rig_values(rig),
                "\\Process(Idle)\\Work=1;\\Process(_Total#1)\\Work=2;\\Process(_Total)\\Work=3;");
    block_rig_free(rig);
}

TEST(clues_are_known_by_index_when_there_are_no_names)
{
    struct block_rig *rig = block_rig_new("\\230\\2", "", (struct perf_labeller){0});

    FEED(rig, PROCESS, {"svc", {10, 4, 50}}, {"svc", {9000, 8, 60}});
    FEED(rig, PROCESS, {"svc", {9007, 8, 60}});
    assert_text(block_rig_values(rig), "\\230(svc)\\2=7;");
    block_rig_free(rig);
}

TEST(a_thread_is_followed_by_its_ids_whatever_its_name)
{
    struct block_rig *rig = new_rig();

    FEED(rig, THREAD, {"0", {10, 4, 50, 12}}, {"1", {9000, 4, 50, 16}});
    FEED(rig, THREAD, {"0", {9007, 4, 50, 16}});
    assert_text(block_rig_values(rig), "\\Thread(0)\\Work=7;");
    block_rig_free(rig);
}

TEST(other_objects_use_their_pid_once_they_know_it)
{
    struct block_rig *rig = new_rig();

    FEED(rig, POOL_WITH_PID, {"w", {10, 4}}, {"w", {9000, 8}}, {"new", {1, 0}}, {"_Global_"});
    assert_text(block_rig_instances(rig), "w{pid=4};w#1{pid=8};new;_Global_!;");
    FEED(rig, POOL_WITH_PID, {"w", {9007, 8}});
    assert_text(block_rig_values(rig), "\\Pool(w)\\Work=7;");
    block_rig_free(rig);
}

TEST(two_runtimes_in_one_process_are_both_kept)
{
    struct block_rig *rig = new_rig();

    FEED(rig, POOL_WITH_PID, {"w", {10, 4}}, {"w", {9000, 4}});
    FEED(rig, POOL_WITH_PID, {"w", {11, 4}}, {"w", {9002, 4}});
    assert_text(block_rig_values(rig), "\\Pool(w)\\Work=1;\\Pool(w#1)\\Work=2;");
    block_rig_free(rig);
}

TEST(namesakes_that_change_in_number_get_a_gap_and_others_do_not)
{
    struct block_rig *rig = new_rig();

    FEED(rig, POOL, {"a", {10}}, {"b", {1}}, {"a", {500}}, {"a", {9000}});
    FEED(rig, POOL, {"b", {2}}, {"a", {501}}, {"a", {9001}});
    assert_text(block_rig_values(rig), "\\Pool(b)\\Work=1;\\Pool(a)\\Work=-;\\Pool(a#1)\\Work=-;");
    FEED(rig, POOL, {"a", {503}}, {"a", {9004}});
    assert_text(block_rig_values(rig), "\\Pool(a)\\Work=2;\\Pool(a#1)\\Work=3;");
    FEED(rig, POOL, {"a", {9005}});
    assert_text(block_rig_values(rig), "\\Pool(a)\\Work=-;");
    FEED(rig, POOL, {"a", {9009}});
    assert_text(block_rig_values(rig), "\\Pool(a)\\Work=4;");
    block_rig_free(rig);
}

TEST(namesakes_get_a_gap_when_one_leaves_as_another_joins)
{
    struct block_rig *rig = new_rig();

    FEED(rig, POOL, {"a", {10}}, {"a", {9000}});
    FEED(rig, POOL, {"a", {9001}}, {"a", {3}});
    assert_text(block_rig_values(rig), "\\Pool(a)\\Work=-;\\Pool(a#1)\\Work=-;");
    FEED(rig, POOL, {"a", {9002}}, {"a", {5}});
    assert_text(block_rig_values(rig), "\\Pool(a)\\Work=1;\\Pool(a#1)\\Work=2;");
    block_rig_free(rig);
}

TEST(totals_are_known_by_all_their_names)
{
    struct block_rig *rig = new_rig();

    FEED(rig, POOL, {"0,1"}, {"0,_Total"}, {"_Total"}, {"__Total__"}, {"Total"}, {"x_Total"});
    assert_text(block_rig_instances(rig), "0,1;0,_Total!;_Total!;__Total__!;Total;x_Total;");
    block_rig_free(rig);
}

static void label_program(void *context, struct frame *frame, size_t row,
                          struct perf_process process)
{
    *(uint64_t *)context += process.pid + process.start;
    frame_add_label(frame, row, "program", process.program);
}

TEST(the_labeller_is_given_each_real_process_by_its_plain_name)
{
    uint64_t sum = 0;
    struct block_rig *rig =
        block_rig_new("\\*\\Work", NAMES, (struct perf_labeller){label_program, &sum});

    FEED(rig, PROCESS, {"Idle:0", {0, 0, 9}}, {"w3wp:12", {0, 12, 100}}, {"w3wp_16", {0, 16, 200}},
         {"app_120", {0, 20, 300}}, {"_Total", {0, 0, 9}});
    assert_text(block_rig_instances(rig),
                "Idle:0{pid=0};w3wp:12{pid=12}{program=w3wp};w3wp_16{pid=16}{program=w3wp};"
                "app_120{pid=20}{program=app_120};_Total!;");
    assert_int_equal(sum, 648);
    block_rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_keeps_its_rate_when_it_is_renumbered),
        cmocka_unit_test(so_do_all_its_counters_of_whatever_type),
        cmocka_unit_test(a_pid_that_is_used_again_is_another_process),
        cmocka_unit_test(idle_and_the_total_share_pid_0_and_the_totals_start_moves),
        cmocka_unit_test(clues_are_known_by_index_when_there_are_no_names),
        cmocka_unit_test(a_thread_is_followed_by_its_ids_whatever_its_name),
        cmocka_unit_test(other_objects_use_their_pid_once_they_know_it),
        cmocka_unit_test(two_runtimes_in_one_process_are_both_kept),
        cmocka_unit_test(namesakes_that_change_in_number_get_a_gap_and_others_do_not),
        cmocka_unit_test(namesakes_get_a_gap_when_one_leaves_as_another_joins),
        cmocka_unit_test(totals_are_known_by_all_their_names),
        cmocka_unit_test(the_labeller_is_given_each_real_process_by_its_plain_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
