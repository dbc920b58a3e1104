#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

TEST(reads_an_old_kernel)
{
    struct rig *rig = rig_open(&system_source, "linux-old");

    rig_write(rig, "proc/1/stat", "");
    rig_write(rig, "proc/4321/stat", "");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\System\\Context Switches/sec"), 987654);
    assert_int_equal(rig_raw(rig, "\\System\\Forks/sec"), 4321);
    assert_near(rig_value(rig, "\\System\\Blocked Threads"), 2);
    assert_near(rig_value(rig, "\\System\\Load Average 1 min"), 12.05);
    assert_near(rig_value(rig, "\\System\\Load Average 5 min"), 0.5);
    assert_near(rig_value(rig, "\\System\\Threads"), 97);
    assert_near(rig_value(rig, "\\System\\Processes"), 2);
    assert_near(rig_value(rig, "\\System\\System Up Time"), 100.25);
    assert_false(rig_cell(rig, "\\System\\Open Files").is_present);
    rig_remove(rig, "proc/4321");
    rig_read(rig);
    assert_near(rig_value(rig, "\\System\\Processes"), 1);
    rig_close(rig);
}

TEST(counts_the_open_files)
{
    struct rig *rig = rig_open(&system_source, "linux-vm");

    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\System\\Open Files"), 682);
    rig_close(rig);
}

TEST(the_queue_leaves_out_threads_that_run)
{
    struct rig *rig = rig_open(&system_source, "linux-numa");

    rig_select(rig, "\\System\\Processor*");
    rig_read(rig);
    assert_near(rig_value(rig, "\\System\\Processors"), 95);
    assert_near(rig_value(rig, "\\System\\Processor Queue Length"), 5);
    rig_write(rig, "proc/stat", "cpu  0\ncpu0 0\ncpu1 0\nintr 0\nprocs_running 1\n");
    rig_read(rig);
    assert_near(rig_value(rig, "\\System\\Processor Queue Length"), 0);
    rig_close(rig);
}

TEST(a_missing_file_costs_only_its_own_counters)
{
    struct rig *rig = rig_open(&system_source, "linux-old");

    rig_remove(rig, "proc/loadavg");
    assert_contains(rig_try_read(rig), "proc/loadavg: no such file");
    assert_false(rig_cell(rig, "\\System\\Threads").is_present);
    assert_near(rig_value(rig, "\\System\\Runnable Threads"), 4);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_an_old_kernel),
        cmocka_unit_test(counts_the_open_files),
        cmocka_unit_test(the_queue_leaves_out_threads_that_run),
        cmocka_unit_test(a_missing_file_costs_only_its_own_counters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
