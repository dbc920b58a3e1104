#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

#include <math.h>

static void read_diskstats(struct rig *rig, const char *diskstats)
{
    rig_write(rig, "proc/diskstats", diskstats);
    rig_read(rig);
}

TEST(counts_each_request_once)
{
    struct rig *rig = rig_open(&physical_disk_source, "linux-numa");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "PhysicalDisk"),
                        "loop0 nvme0n1 nvme0n10 sda sdaa sdb xvda1 _Total");
    assert_int_equal(rig_raw(rig, "\\PhysicalDisk(_Total)\\Disk Reads/sec"), 500);
    assert_int_equal(rig_raw(rig, "\\PhysicalDisk(sda)\\Disk Discard Bytes/sec"), 4096 * 512);
    assert_int_equal(rig_raw(rig, "\\PhysicalDisk(sda)\\Disk Flushes/sec"), 7);
    rig_close(rig);
}

TEST(reads_an_old_kernel)
{
    struct rig *rig = rig_open(&physical_disk_source, "linux-old");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "PhysicalDisk"), "hda cciss/c0d0 _Total");
    assert_int_equal(rig_raw(rig, "\\PhysicalDisk(hda)\\Disk Bytes/sec"), 9600 * 512);
    assert_near(rig_value(rig, "\\PhysicalDisk(hda)\\Current Disk Queue Length"), 2);
    assert_false(rig_cell(rig, "\\PhysicalDisk(hda)\\Disk Discards/sec").is_present);
    rig_close(rig);
}

TEST(the_total_is_made_as_on_windows)
{
    struct rig *rig = rig_open(&physical_disk_source, NULL);

    read_diskstats(rig, "8 0 sda 0 0 0 0 0 0 0 0 0 0 0\n8 16 sdb 0 0 0 0 0 0 0 0 0 0 0\n");
    read_diskstats(rig, "8 0 sda 10 0 80 100 0 0 0 0 0 0 0\n8 16 sdb 30 0 80 20 0 0 0 0 0 0 0\n");
    assert_near(rig_value(rig, "\\PhysicalDisk(sda)\\Avg. Disk sec/Read"), 0.01);
    assert_near(rig_value(rig, "\\PhysicalDisk(sda)\\Avg. Disk sec/Write"), 0);
    assert_near(rig_value(rig, "\\PhysicalDisk(_Total)\\Avg. Disk sec/Read"), 0.003);
    assert_near(rig_value(rig, "\\PhysicalDisk(_Total)\\Avg. Disk Bytes/Read"), 2048);
    assert_near(rig_value(rig, "\\PhysicalDisk(_Total)\\% Idle Time"), 100);
    assert_int_equal(rig_raw(rig, "\\PhysicalDisk(_Total)\\% Disk Time"), 600000);
    assert_int_equal(rig_raw(rig, "\\PhysicalDisk(_Total)\\Avg. Disk Queue Length"), 1200000);
    rig_close(rig);
}

TEST(times_are_widened_before_they_are_summed)
{
    struct rig *rig = rig_open(&physical_disk_source, NULL);

    read_diskstats(rig, "8 0 sda 10 0 0 4294967290 10 0 0 3000000000 0 4294967290 0\n");
    read_diskstats(rig, "8 0 sda 11 0 0 4 11 0 0 3000000030 0 600000 0\n");
    assert_near(rig_value(rig, "\\PhysicalDisk(sda)\\Avg. Disk sec/Read"), 0.01);
    assert_near(rig_value(rig, "\\PhysicalDisk(_Total)\\Avg. Disk sec/Transfer"), 0.02);
    assert_near(rig_value(rig, "\\PhysicalDisk(sda)\\% Idle Time"), 0);
    rig_close(rig);
}

TEST(a_replaced_disk_is_a_gap)
{
    struct rig *rig = rig_open(&physical_disk_source, NULL);

    read_diskstats(rig, "8 0 sda 900 0 0 4294967290 0 0 0 0 0 0 0\n");
    read_diskstats(rig, "8 0 sda 1 0 0 4 50 0 400 9 0 0 0\n");
    assert_true(isnan(rig_value(rig, "\\PhysicalDisk(sda)\\Avg. Disk sec/Read")));
    assert_true(isnan(rig_value(rig, "\\PhysicalDisk(sda)\\Disk Writes/sec")));
    assert_near(rig_value(rig, "\\PhysicalDisk(_Total)\\Disk Writes/sec"), 0);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_each_request_once),
        cmocka_unit_test(reads_an_old_kernel),
        cmocka_unit_test(the_total_is_made_as_on_windows),
        cmocka_unit_test(times_are_widened_before_they_are_summed),
        cmocka_unit_test(a_replaced_disk_is_a_gap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
