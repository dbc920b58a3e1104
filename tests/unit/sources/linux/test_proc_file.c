#include "sources/linux/proc_file.h"
#include "sources/linux/rig.h"

#include <stdio.h>

static size_t count_lines(struct text text)
{
    size_t count = 0;

    for (struct text line; text_next_part(&text, '\n', &line);)
        count++;
    return count;
}

TEST(sysfs_lies_beside_procfs)
{
    struct proc_root root;
    struct error err;

    assert_true(proc_root_init(&root, "/host/proc/", &err));
    assert_string_equal(root.proc, "/host/proc");
    assert_string_equal(root.sys, "/host/sys");
    proc_root_release(&root);
    assert_true(proc_root_init(&root, "/recording", &err));
    assert_null(root.sys);
    assert_false(proc_exists(root.sys, "block"));
    proc_root_release(&root);
}

TEST(the_kernels_files_are_read_whole_every_time)
{
    struct proc_file files[] = {
        {"vmstat", PROC_SHORT_LINES},
        {"zoneinfo", PROC_ANY},
        {"meminfo", PROC_WHOLE},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char path[32];
        struct text text;
        struct error err;

        snprintf(path, sizeof path, "/proc/%s", files[i].name);
        struct buffer expected = unit_read(path);
        for (int round = 0; round < 3; round++) {
            assert_true(proc_file_read(&files[i], "/proc", &text, &err));
            assert_int_equal(count_lines(text), count_lines(buffer_text(&expected)));
        }
        proc_file_close(&files[i]);
        buffer_release(&expected);
    }
}

TEST(a_recorded_file_is_opened_anew)
{
    struct rig *rig = rig_open(NULL, NULL);
    struct proc_file file = {"stat", PROC_WHOLE};
    struct text text;
    struct error err;

    assert_false(proc_file_read(&file, rig_proc_root(rig), &text, &err));
    assert_true(file.is_missing);
    assert_contains(err.message, "proc/stat: no such file");
    rig_write(rig, "proc/stat", "one\n");
    assert_true(proc_file_read(&file, rig_proc_root(rig), &text, &err));
    assert_text(text, "one\n");
    rig_write(rig, "proc/stat", "two\nthr");
    assert_true(proc_file_read(&file, rig_proc_root(rig), &text, &err));
    assert_text(text, "two\n");
    proc_file_close(&file);
    rig_close(rig);
}

TEST(an_endless_file_is_an_error)
{
    struct proc_file file = {"zero", PROC_ANY};
    struct text text;
    struct error err;

    assert_false(proc_file_read(&file, "/dev", &text, &err));
    assert_contains(err.message, "too large");
    proc_file_close(&file);
}

TEST(numbers_end_at_anything_else)
{
    struct text rest = TEXT_OF(" 1\t18446744073709551615 18446744073709551616");
    uint64_t numbers[4];

    assert_int_equal(proc_take_numbers(&rest, numbers, 4), 2);
    assert_int_equal(numbers[1], UINT64_MAX);
    assert_text(rest, " 18446744073709551616");
    rest = TEXT_OF("7 5-edge");
    assert_int_equal(proc_take_numbers(&rest, numbers, 4), 1);
    rest = TEXT_OF("7\n8");
    assert_int_equal(proc_take_numbers(&rest, numbers, 4), 1);
}

TEST(paths_are_unescaped)
{
    struct buffer path = {.limit = 100};

    proc_add_unescaped(&path, TEXT_OF("a\\040b\\134040\\9\\04"));
    assert_text(buffer_text(&path), "a b\\040\\9\\04");
    buffer_release(&path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sysfs_lies_beside_procfs),
        cmocka_unit_test(the_kernels_files_are_read_whole_every_time),
        cmocka_unit_test(a_recorded_file_is_opened_anew),
        cmocka_unit_test(an_endless_file_is_an_error),
        cmocka_unit_test(numbers_end_at_anything_else),
        cmocka_unit_test(paths_are_unescaped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
