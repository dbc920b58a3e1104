#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

#include <sys/statvfs.h>
#include <sys/wait.h>

#define ROOT "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
#define DATA "2 1 8:2 / /data rw - xfs /dev/sda2 rw\n"
#define NAS "3 1 0:50 / /nas rw - nfs4 nas:/ rw\n"

static int set_up(void **state)
{
    *state = rig_open(&logical_disk_source, NULL);
    rig_write(*state, "proc/1/root/data/file", "");
    rig_write(*state, "proc/1/root/nas/file", "");
    return 0;
}

static int tear_down(void **state)
{
    rig_close(*state);
    return 0;
}

static bool has_children(void)
{
    return waitpid(-1, NULL, WNOHANG) == 0;
}

static bool read_has(struct rig *rig, const char *path)
{
    rig_try_read(rig);
    return rig_cell(rig, path).is_present;
}

static void wait_until_childless(void)
{
    WHILE (has_children())
        continue;
}

static uint64_t megabytes_of(const char *path)
{
    struct statvfs status;

    assert_int_equal(statvfs(path, &status), 0);
    return (uint64_t)status.f_blocks * status.f_frsize >> 20;
}

TEST(local_mounts_are_read_without_a_prober)
{
    struct rig *rig = *state;
    uint64_t size_mb = megabytes_of(rig_proc_root(rig));

    wait_until_childless();
    rig_write(rig, "proc/1/mountinfo", ROOT DATA);
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "LogicalDisk"), "/ /data _Total");
    assert_int_equal(rig_raw(rig, "\\LogicalDisk(/data)\\Total Megabytes"), size_mb);
    assert_int_equal(rig_cell(rig, "\\LogicalDisk(/data)\\% Free Space").second, size_mb);
    assert_int_equal(rig_raw(rig, "\\LogicalDisk(/data)\\% Free Space"),
                     rig_raw(rig, "\\LogicalDisk(/data)\\Free Megabytes"));
    assert_int_equal(rig_raw(rig, "\\LogicalDisk(_Total)\\Total Megabytes"), 2 * size_mb);
    assert_false(has_children());
}

TEST(a_risky_mount_gets_a_prober_only_once_it_is_selected)
{
    struct rig *rig = *state;

    wait_until_childless();
    rig_write(rig, "proc/1/mountinfo", ROOT NAS);
    rig_select(rig, "\\LogicalDisk(/)\\*");
    rig_read(rig);
    assert_false(has_children());

    rig_select(rig, "\\LogicalDisk(_Total)\\Total Megabytes");
    /* A prober's answer can miss a read on a busy machine. */
    WHILE (!read_has(rig, "\\LogicalDisk(/nas)\\Total Megabytes"))
        continue;
    assert_int_equal(rig_raw(rig, "\\LogicalDisk(_Total)\\Total Megabytes"),
                     2 * megabytes_of(rig_proc_root(rig)));
    assert_true(has_children());
}

TEST(io_comes_from_the_device_and_outlasts_a_change_of_the_table)
{
    static const char written[] = "\\LogicalDisk(/data)\\Avg. Disk Bytes/Write";
    struct rig *rig = *state;

    rig_select(rig, "\\LogicalDisk(*)\\Avg. Disk Bytes/Write");
    rig_write(rig, "proc/1/mountinfo", DATA);
    rig_write(rig, "proc/diskstats",
              "8 0 sda 9 0 90 9 9 0 900 9 0 9 9\n8 2 sda2 1 0 8 1 2 0 16 1 0 1 1\n");
    rig_read(rig);
    rig_write(rig, "proc/1/mountinfo", NAS DATA);
    rig_write(rig, "proc/diskstats",
              "8 0 sda 9 0 90 9 9 0 900 9 0 9 9\n8 2 sda2 1 0 8 1 4 0 48 1 0 1 1\n");
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "LogicalDisk"), "/nas /data _Total");
    assert_near(rig_value(rig, written), 8192);
    assert_near(rig_value(rig, "\\LogicalDisk(_Total)\\Avg. Disk Bytes/Write"), 8192);
    assert_false(rig_cell(rig, "\\LogicalDisk(/nas)\\Avg. Disk Bytes/Write").is_present);
}

TEST(a_mount_that_fails_is_named_and_one_that_has_gone_is_not)
{
    struct rig *rig = *state;

    rig_write(rig, "proc/1/mountinfo",
              ROOT "4 1 8:4 / /gone rw - xfs /dev/sda4 rw\n"
                   "5 1 8:5 / /data/file/x rw - xfs /dev/sda5 rw\n");
    assert_string_equal(rig_try_read(rig),
                        "LogicalDisk(/data/file/x): cannot read the free space: not a directory");
    assert_false(rig_cell(rig, "\\LogicalDisk(/gone)\\Free Megabytes").is_present);
    assert_true(rig_cell(rig, "\\LogicalDisk(/)\\Free Megabytes").is_present);
}

TEST(without_the_hosts_files_our_own_view_is_taken)
{
    struct rig *rig = *state;

    assert_contains(rig_try_read(rig), "self/mountinfo: no such file");
    rig_remove(rig, "proc/1/root");
    rig_write(rig, "proc/1/mountinfo", DATA);
    rig_write(rig, "proc/self/mountinfo", ROOT);
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "LogicalDisk"), "/ _Total");
    assert_int_equal(rig_raw(rig, "\\LogicalDisk(/)\\Total Megabytes"), megabytes_of("/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(local_mounts_are_read_without_a_prober),
        TEST_WITH_RIG(a_risky_mount_gets_a_prober_only_once_it_is_selected),
        TEST_WITH_RIG(io_comes_from_the_device_and_outlasts_a_change_of_the_table),
        TEST_WITH_RIG(a_mount_that_fails_is_named_and_one_that_has_gone_is_not),
        TEST_WITH_RIG(without_the_hosts_files_our_own_view_is_taken),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
