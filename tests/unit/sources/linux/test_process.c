#include "sources/linux/proc_file.h"
#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct fake {
    int pid;
    const char *comm;
    uint64_t start;
    uint64_t user_time;
    int child_faults;
    int flags;
    char state;  /* S unless given */
    int threads; /* 1 unless given */
};

static void write_file(struct rig *rig, int pid, const char *name, const char *content)
{
    char path[64];

    snprintf(path, sizeof path, "proc/%d/%s", pid, name);
    rig_write(rig, path, content);
}

static void put(struct rig *rig, struct fake fake)
{
    char stat[256];

    snprintf(stat, sizeof stat,
             "%d (%s) %c 7 8 9 0 -1 %d 100 %d 3 0 %" PRIu64 " 50 900 900 15 -5 %d 0 %" PRIu64
             " 4096000 25 18446744073709551615 0 0\n",
             fake.pid, fake.comm, fake.state ? fake.state : 'S', fake.flags, fake.child_faults,
             fake.user_time, fake.threads ? fake.threads : 1, fake.start);
    write_file(rig, fake.pid, "stat", stat);
}

static void put_io(struct rig *rig, int pid, const char *name, int written)
{
    char io[256];

    snprintf(io, sizeof io,
             "rchar: 1000\nwchar: %d\nsyscr: 10\nsyscw: 2\nread_bytes: 512\nwrite_bytes: 4096\n"
             "cancelled_write_bytes: 1\n",
             written);
    write_file(rig, pid, name, io);
}

static void check_label(struct rig *rig, const char *path, const char *name, const char *expected)
{
    struct text labels = rig_instance(rig, path).labels;
    struct text key, value, found = {0};

    while (instance_next_label(&labels, &key, &value)) {
        if (text_is(key, name))
            found = value;
    }
    assert_text(found, expected);
}

static int set_up(void **state)
{
    *state = rig_open(&process_source, NULL);
    return 0;
}

static int tear_down(void **state)
{
    rig_close(*state);
    return 0;
}

TEST(each_counter_comes_from_its_field)
{
    const struct {
        const char *path;
        uint64_t raw;
    } expected[] = {
        {"\\Process(app)\\% Processor Time", 25000000},
        {"\\Process(app)\\% User Time", 20000000},
        {"\\Process(app)\\% Privileged Time", 5000000},
        {"\\Process(app)\\Virtual Bytes", 4096000},
        {"\\Process(app)\\Working Set", 26 * (uint64_t)getpagesize()},
        {"\\Process(app)\\Page Faults/sec", 103},
        {"\\Process(app)\\Major Page Faults/sec", 3},
        {"\\Process(app)\\Thread Count", 4},
        {"\\Process(app)\\Elapsed Time", 100000},
        {"\\Process(app)\\ID Process", 42},
        {"\\Process(app)\\Creating Process ID", 7},
        {"\\Process(app)\\Virtual Bytes Peak", 5000 * 1024},
        {"\\Process(app)\\Working Set Peak", 300 * 1024},
        {"\\Process(app)\\Working Set - Private", 60 * 1024},
        {"\\Process(app)\\Private Bytes", 532 * 1024},
        {"\\Process(app)\\Page File Bytes", 532 * 1024},
        {"\\Process(app)\\Swap Bytes", 8 * 1024},
        {"\\Process(app)\\Handle Count", 2},
        {"\\Process(app)\\IO Read Operations/sec", 10},
        {"\\Process(app)\\IO Write Operations/sec", 2},
        {"\\Process(app)\\IO Data Operations/sec", 12},
        {"\\Process(app)\\IO Read Bytes/sec", 1000},
        {"\\Process(app)\\IO Write Bytes/sec", 70},
        {"\\Process(app)\\IO Data Bytes/sec", 1070},
        {"\\Process(app)\\Disk Read Bytes/sec", 512},
        {"\\Process(app)\\Disk Write Bytes/sec", 4096},
    };
    struct rig *rig = *state;

    put(rig, (struct fake){42, "app", .start = 1, .user_time = 200, .threads = 4});
    put_io(rig, 42, "io", 70);
    write_file(rig, 42, "status",
               "Name:\tVmSwap: 1\nVmPeak:\t 5000 kB\nVmHWM:\t 300 kB\nRssAnon:\t 60 kB\n"
               "VmData:\t 400 kB\nVmStk:\t 132 kB\nVmSwap:\t 8 kB\n");
    write_file(rig, 42, "statm", "1000 26 11 1 0 133 0\n");
    rig_write(rig, "proc/uptime", "12.51 3.00\n");
    write_file(rig, 42, "fd/0", "");
    write_file(rig, 42, "fd/17", "");
    rig_read(rig);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(rig_raw(rig, expected[i].path), expected[i].raw);
    assert_near(rig_value(rig, "\\Process(app)\\Nice"), -5);
    assert_near(rig_value(rig, "\\Process(app)\\Elapsed Time"), 12.5);
    check_label(rig, "\\Process(app)\\Nice", "pid", "42");
    assert_false(rig_cell(rig, "\\Process(_Total)\\ID Process").is_present);
}

TEST(what_cannot_be_read_is_absent)
{
    struct rig *rig = *state;

    put(rig, (struct fake){1, "app"});
    write_file(rig, 1, "status", "VmPeak:\t 5000 kB\nVmHWM:\t 3");
    write_file(rig, 2, "stat", "2 (cut) S 1 2 3\n");
    write_file(rig, 3, "status", "");
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Process"), "app _Total");
    assert_false(rig_cell(rig, "\\Process(app)\\Working Set Peak").is_present);
    assert_false(rig_cell(rig, "\\Process(app)\\Handle Count").is_present);
    assert_false(rig_cell(rig, "\\Process(app)\\IO Read Bytes/sec").is_present);
    assert_false(rig_cell(rig, "\\Process(_Total)\\IO Read Bytes/sec").is_present);
}

TEST(a_name_may_hold_anything)
{
    static const char *const names[] = {"a) Z 1 (b", "two\nlines", "\xff", "", "_Total"};
    struct rig *rig = *state;

    for (int i = 0; i < (int)COUNT_OF(names); i++)
        put(rig, (struct fake){i + 1, names[i]});
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Process"),
                        "a) Z 1 (b two\nlines \xef\xbf\xbd unnamed _Total#1 _Total");
    assert_int_equal(rig_raw(rig, "\\Process(_Total)\\Thread Count"), 5);
}

TEST(a_kernel_worker_is_named_without_its_job)
{
    struct rig *rig = *state;

    put(rig, (struct fake){1, "kworker/0:1-mm_percpu_wq", .flags = 0x4208060});
    put(rig, (struct fake){2, "kworker/u8:2+flush-8:0", .flags = 0x4208060});
    put(rig, (struct fake){3, "kworker/R-netns", .flags = 0x4208060});
    put(rig, (struct fake){4, "app:1-b+c"});
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Process"),
                        "kworker/0:1 kworker/u8:2 kworker/R-netns app:1-b+c _Total");
}

TEST(a_cut_name_is_completed_only_by_its_own_program)
{
    static const char *const programs[] = {"/lib/systemd-journald (deleted)", "/bin/python3"};
    struct rig *rig = *state;
    char link[256];

    for (int i = 0; i < 2; i++) {
        put(rig, (struct fake){i + 1, "systemd-journal"});
        snprintf(link, sizeof link, "%s/%d/exe", rig_proc_root(rig), i + 1);
        assert_int_equal(symlink(programs[i], link), 0);
    }
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Process"), "systemd-journald systemd-journal _Total");
}

TEST(a_zombie_is_no_instance_unless_a_thread_lives_on)
{
    struct rig *rig = *state;

    put(rig, (struct fake){1, "dead", .state = 'Z'});
    put(rig, (struct fake){2, "headless", .state = 'Z', .threads = 2});
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Process"), "headless _Total");
}

TEST(namesakes_are_numbered_by_age_and_keep_their_identity)
{
    struct rig *rig = *state;

    put(rig, (struct fake){900, "w3wp", .start = 10});
    put(rig, (struct fake){5, "w3wp", .start = 30});
    put(rig, (struct fake){70, "w3wp", .start = 20});
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Process(w3wp)\\ID Process"), 900);
    assert_int_equal(rig_raw(rig, "\\Process(w3wp#2)\\ID Process"), 5);
    uint64_t oldest = rig_instance(rig, "\\Process(w3wp)\\Nice").identity;
    uint64_t second = rig_instance(rig, "\\Process(w3wp#1)\\Nice").identity;

    put(rig, (struct fake){900, "w3wp", .start = 40});
    rig_remove(rig, "proc/5");
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Process"), "w3wp w3wp#1 _Total");
    assert_int_equal(rig_instance(rig, "\\Process(w3wp)\\Nice").identity, second);
    assert_int_equal(rig_raw(rig, "\\Process(w3wp#1)\\ID Process"), 900);
    assert_int_not_equal(rig_instance(rig, "\\Process(w3wp#1)\\Nice").identity, oldest);
}

TEST(the_total_counts_a_newborn_wholly_and_a_latecomer_not)
{
    static const char path[] = "\\Process(_Total)\\% User Time";
    struct rig *rig = *state;

    rig_select(rig, path);
    put(rig, (struct fake){1, "stays", .user_time = 1000});
    put(rig, (struct fake){2, "leaves", .user_time = 2000});
    rig_read(rig);
    uint64_t before = rig_raw(rig, path);

    put(rig, (struct fake){1, "stays", .user_time = 1001});
    rig_remove(rig, "proc/2");
    put(rig, (struct fake){3, "was hidden", .user_time = 5000});
    put(rig, (struct fake){4, "newborn", proc_clock() / proc_ticks_from_jiffies(1), 20});
    rig_read(rig);
    assert_int_equal(rig_raw(rig, path) - before, proc_ticks_from_jiffies(21));
}

TEST(only_the_files_of_selected_instances_are_read)
{
    struct rig *rig = *state;

    for (int pid = 1; pid <= 2; pid++) {
        put(rig, (struct fake){pid, "app"});
        put_io(rig, pid, "io", 70);
        write_file(rig, pid, "fd/0", "");
        write_file(rig, pid, "cgroup", "0::/app.service\n");
    }
    rig_select(rig, "\\Process(app#1)\\Handle Count");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Process(app#1)\\Handle Count"), 1);
    assert_false(rig_cell(rig, "\\Process(app#1)\\IO Read Bytes/sec").is_present);
    assert_false(rig_cell(rig, "\\Process(app)\\Handle Count").is_present);
    check_label(rig, "\\Process(app#1)\\Nice", "unit", "app.service");
    check_label(rig, "\\Process(app)\\Nice", "unit", "");

    rig_select(rig, "\\Process(_Total)\\Handle Count");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Process(_Total)\\Handle Count"), 2);
    assert_string_equal(rig_instances(rig, "Process"), "_Total");
}

TEST(the_unit_is_found_in_either_version_of_cgroup)
{
    static const char *const cases[][2] = {
        {"0::/system.slice/nginx.service\n", "nginx.service"},
        {"4:memory:/other.service\n1:name=systemd:/system.slice/a:b.service\n0::/\n",
         "a:b.service"},
        {"0::/user.slice/user@1000.service/app.slice/term.scope/tab\n", "term.scope"},
        {"0::/system.slice/_cpu.service\n", "cpu.service"},
        {"0::/docker/0123abcd\n", ""},
    };
    struct rig *rig = *state;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put(rig, (struct fake){1, "app", .start = i});
        write_file(rig, 1, "cgroup", cases[i][0]);
        rig_read(rig);
        check_label(rig, "\\Process(app)\\Nice", "unit", cases[i][1]);
    }
}

/* The shell writes 10 bytes in each step. The rest is its children's. */
static struct cell written_after(struct rig *rig, int children, int whole, int own)
{
    put(rig, (struct fake){1, "sh", .child_faults = children});
    put_io(rig, 1, "io", whole);
    put_io(rig, 1, "task/1/io", own);
    rig_read(rig);
    return rig_cell(rig, "\\Process(sh)\\IO Write Bytes/sec");
}

TEST(the_io_of_a_reaped_child_is_not_its_parents)
{
    assert_int_equal(written_after(*state, 0, 10, 10).value, 10);
    assert_false(written_after(*state, 1, 5020, 20).is_present);
    assert_int_equal(written_after(*state, 1, 5030, 30).value, 20);
    assert_int_equal(written_after(*state, 2, 9040, 40).value, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_RIG(each_counter_comes_from_its_field),
        TEST_WITH_RIG(what_cannot_be_read_is_absent),
        TEST_WITH_RIG(a_name_may_hold_anything),
        TEST_WITH_RIG(a_kernel_worker_is_named_without_its_job),
        TEST_WITH_RIG(a_cut_name_is_completed_only_by_its_own_program),
        TEST_WITH_RIG(a_zombie_is_no_instance_unless_a_thread_lives_on),
        TEST_WITH_RIG(namesakes_are_numbered_by_age_and_keep_their_identity),
        TEST_WITH_RIG(the_total_counts_a_newborn_wholly_and_a_latecomer_not),
        TEST_WITH_RIG(only_the_files_of_selected_instances_are_read),
        TEST_WITH_RIG(the_unit_is_found_in_either_version_of_cgroup),
        TEST_WITH_RIG(the_io_of_a_reaped_child_is_not_its_parents),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
