#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

TEST(gives_each_counter_in_its_unit)
{
    struct rig *rig = rig_open(&memory_source, "linux-vm");

    rig_read(rig);
    assert_near(rig_value(rig, "\\Memory\\Available Bytes"), 24192020.0 * 1024);
    assert_near(rig_value(rig, "\\Memory\\Available KBytes"), 24192020);
    assert_near(rig_value(rig, "\\Memory\\Available MBytes"), 23625);
    assert_near(rig_value(rig, "\\Memory\\% Available Bytes"), 100.0 * 24192020 / 24681188);
    rig_close(rig);
}

TEST(reads_an_old_kernel)
{
    struct rig *rig = rig_open(&memory_source, "linux-old");

    rig_read(rig);
    assert_near(rig_value(rig, "\\Memory\\Cache Bytes"), 512000 * 1024);
    assert_near(rig_value(rig, "\\Memory\\Modified Page List Bytes"), 128 * 1024);
    assert_near(rig_value(rig, "\\Memory\\% Committed Bytes In Use"), 125);
    assert_int_equal(rig_raw(rig, "\\Memory\\Pages/sec"), 100);
    assert_int_equal(rig_raw(rig, "\\Memory\\Pages Input/sec"), 30);
    assert_int_equal(rig_raw(rig, "\\Memory\\Page Reads/sec"), 450);
    assert_false(rig_cell(rig, "\\Memory\\Available MBytes").is_present);
    assert_false(rig_cell(rig, "\\Memory\\OOM Kills").is_present);
    rig_close(rig);
}

TEST(a_key_is_matched_whole_and_a_cut_number_is_absent)
{
    struct rig *rig = rig_open(&memory_source, NULL);

    rig_write(rig, "proc/meminfo",
              "SwapCached: 1 kB\nShmemHugePages: 2 kB\nShmem: 3 kB\nMemFree: 12");
    rig_read(rig);
    assert_false(rig_cell(rig, "\\Memory\\Cache Bytes").is_present);
    assert_near(rig_value(rig, "\\Memory\\Shared Bytes"), 3072);
    assert_false(rig_cell(rig, "\\Memory\\Free & Zero Page List Bytes").is_present);
    rig_close(rig);
}

TEST(reads_only_the_file_that_is_needed)
{
    struct rig *rig = rig_open(&memory_source, "linux-vm");

    rig_remove(rig, "proc/meminfo");
    assert_contains(rig_try_read(rig), "proc/meminfo: no such file");
    rig_select(rig, "\\Memory\\Pages*");
    rig_read(rig);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_each_counter_in_its_unit),
        cmocka_unit_test(reads_an_old_kernel),
        cmocka_unit_test(a_key_is_matched_whole_and_a_cut_number_is_absent),
        cmocka_unit_test(reads_only_the_file_that_is_needed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
