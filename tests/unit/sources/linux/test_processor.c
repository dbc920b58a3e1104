#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

#include <math.h>

static void read_stat(struct rig *rig, const char *stat)
{
    rig_write(rig, "proc/stat", stat);
    rig_read(rig);
}

TEST(parts_add_up_to_100_and_guests_count_once)
{
    struct rig *rig = rig_open(&processor_source, NULL);

    read_stat(rig, "cpu0 500 500 500 500 500 500 500 500 100 100\n");
    read_stat(rig, "cpu0 560 520 530 540 520 504 506 520 130 110\n");
    assert_near(rig_value(rig, "\\Processor(0)\\% Processor Time"), 70);
    assert_near(rig_value(rig, "\\Processor(0)\\% Idle Time"), 30);
    assert_near(rig_value(rig, "\\Processor(0)\\% User Time"), 40);
    assert_near(rig_value(rig, "\\Processor(0)\\% Privileged Time"), 20);
    assert_near(rig_value(rig, "\\Processor(0)\\% Steal Time"), 10);
    assert_near(rig_value(rig, "\\Processor(0)\\% IO Wait Time"), 10);
    assert_near(rig_value(rig, "\\Processor(0)\\% Interrupt Time"), 2);
    assert_near(rig_value(rig, "\\Processor(0)\\% DPC Time"), 3);
    assert_near(rig_value(rig, "\\Processor(0)\\% Nice Time"), 10);
    assert_near(rig_value(rig, "\\Processor(0)\\% Guest Time"), 20);
    rig_close(rig);
}

TEST(io_wait_that_goes_backwards_makes_no_gap)
{
    struct rig *rig = rig_open(&processor_source, NULL);

    read_stat(rig, "cpu0 100 0 0 1000 500\n");
    read_stat(rig, "cpu0 150 0 0 1090 460\n");
    assert_near(rig_value(rig, "\\Processor(0)\\% IO Wait Time"), 0);
    assert_near(rig_value(rig, "\\Processor(0)\\% Processor Time"), 50);
    read_stat(rig, "cpu0 200 0 0 1050 550\n");
    assert_near(rig_value(rig, "\\Processor(0)\\% IO Wait Time"), 50);
    rig_close(rig);
}

TEST(a_reset_is_a_gap)
{
    struct rig *rig = rig_open(&processor_source, NULL);

    read_stat(rig, "cpu0 100 0 0 1000\n");
    read_stat(rig, "cpu0 200 0 0 10\n");
    assert_true(isnan(rig_value(rig, "\\Processor(0)\\% User Time")));
    read_stat(rig, "cpu0 225 0 0 85\n");
    assert_near(rig_value(rig, "\\Processor(0)\\% User Time"), 25);
    rig_close(rig);
}

TEST(the_total_is_the_mean_of_those_online)
{
    struct rig *rig = rig_open(&processor_source, NULL);

    read_stat(rig, "cpu0 0 0 0 100\ncpu1 9000 0 0 0\n");
    read_stat(rig, "cpu0 20 0 0 180\ncpu1 9100 0 0 0\n");
    assert_near(rig_value(rig, "\\Processor(_Total)\\% Processor Time"), 60);
    read_stat(rig, "cpu0 30 0 0 270\n");
    assert_string_equal(rig_instances(rig, "Processor"), "0 _Total");
    assert_near(rig_value(rig, "\\Processor(_Total)\\% Processor Time"), 10);
    read_stat(rig, "cpu0 40 0 0 360\ncpu1 9150 0 0 0\n");
    assert_near(rig_value(rig, "\\Processor(_Total)\\% Processor Time"), 10);
    assert_string_equal(rig_instances(rig, "Processor Information"), "0,0 0,1 0,_Total _Total");
    rig_close(rig);
}

TEST(a_large_machine_is_named_by_node)
{
    struct rig *rig = rig_open(&processor_source, "linux-numa");

    rig_read(rig);
    assert_contains(rig_instances(rig, "Processor"), " 4 6 7 ");
    assert_contains(rig_instances(rig, "Processor Information"), " 0,4 0,6 ");
    assert_contains(rig_instances(rig, "Processor Information"), " 0,47 0,_Total 1,0 ");
    assert_contains(rig_instances(rig, "Processor Information"), " 1,47 1,_Total _Total");
    assert_int_equal(rig_raw(rig, "\\Processor Information(1,24)\\% User Time"), 1082 * 100000);
    assert_int_equal(rig_raw(rig, "\\Processor Information(1,24)\\Interrupts/sec"), 1072);
    assert_int_equal(rig_raw(rig, "\\Processor Information(1,24)\\DPCs Queued/sec"), 172);
    assert_int_equal(rig_raw(rig, "\\Processor Information(0,_Total)\\Clock Interrupts/sec"),
                     47000);
    assert_int_equal(rig_raw(rig, "\\Processor Information(_Total)\\Clock Interrupts/sec"), 95000);
    assert_int_equal(rig_raw(rig, "\\Processor Information(1,0)\\Processor Frequency"), 2700);
    assert_int_equal(rig_raw(rig, "\\Processor Information(1,0)\\% of Maximum Frequency"), 75);
    assert_false(rig_cell(rig, "\\Processor Information(0,0)\\Processor Frequency").is_present);
    rig_close(rig);
}

TEST(what_an_old_kernel_lacks_is_absent)
{
    struct rig *rig = rig_open(&processor_source, "linux-old");

    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Processor(0)\\% Steal Time"), 0);
    assert_int_equal(rig_raw(rig, "\\Processor(0)\\Interrupts/sec"), 199010);
    assert_false(rig_cell(rig, "\\Processor(0)\\% Guest Time").is_present);
    assert_false(rig_cell(rig, "\\Processor(_Total)\\DPCs Queued/sec").is_present);
    rig_close(rig);
}

TEST(interrupts_wrap_but_a_lost_device_is_a_gap)
{
    struct rig *rig = rig_open(&processor_source, "linux-old");

    rig_write(rig, "proc/interrupts", "CPU0\n1: 4294967290 a\n2: 500 b\n");
    rig_read(rig);
    rig_write(rig, "proc/interrupts", "CPU0\n1: 4 a\n2: 500 b\n");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Processor(0)\\Interrupts/sec"), 4294967800);
    rig_write(rig, "proc/interrupts", "CPU0\n1: 5 a\n");
    rig_read(rig);
    assert_false(rig_cell(rig, "\\Processor(0)\\Interrupts/sec").is_present);
    rig_write(rig, "proc/interrupts", "CPU0\n1: 8 a\n");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Processor(0)\\Interrupts/sec"), 4294967803);
    rig_close(rig);
}

TEST(a_broken_file_matters_only_when_it_is_needed)
{
    struct rig *rig = rig_open(&processor_source, "linux-old");

    rig_write(rig, "proc/softirqs/folder", "");
    assert_contains(rig_try_read(rig), "proc/softirqs: is a directory");
    assert_true(rig_cell(rig, "\\Processor(0)\\% User Time").is_present);
    rig_select(rig, "\\Processor(*)\\% *");
    rig_read(rig);
    rig_write(rig, "proc/stat", "cpu 1 2 3 4\ncpu99999999 1 2 3 4\ncpu0 1 2\n");
    assert_contains(rig_try_read(rig), "proc/stat: expected a line for each processor");
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_add_up_to_100_and_guests_count_once),
        cmocka_unit_test(io_wait_that_goes_backwards_makes_no_gap),
        cmocka_unit_test(a_reset_is_a_gap),
        cmocka_unit_test(the_total_is_the_mean_of_those_online),
        cmocka_unit_test(a_large_machine_is_named_by_node),
        cmocka_unit_test(what_an_old_kernel_lacks_is_absent),
        cmocka_unit_test(interrupts_wrap_but_a_lost_device_is_a_gap),
        cmocka_unit_test(a_broken_file_matters_only_when_it_is_needed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
