#include "support/paths.h"

#include "model/path.h"

#include <string.h>

static bool selects(const char *path, const char *instance)
{
    return path_selects_instance(paths_parse(path), text_from(instance));
}

TEST(paths_from_perfmon_need_no_escaping)
{
    static const char *const cases[][5] = {
        {"\\Memory\\Available MBytes", "", "Memory", "", "Available MBytes"},
        {"\\\\WEB01\\Process(w3wp#1)\\% User Time", "WEB01", "Process", "w3wp#1", "% User Time"},
        {"\\LogicalDisk(E:\\Data\\Disk1)\\Disk Reads/sec", "", "LogicalDisk", "E:\\Data\\Disk1",
         "Disk Reads/sec"},
        {"\\Paging File(\\??\\C:\\pagefile.sys)\\% Usage", "", "Paging File",
         "\\??\\C:\\pagefile.sys", "% Usage"},
        {"\\SQL:Stats(CPU Time:Total(ms))\\Size (KB)", "", "SQL:Stats", "CPU Time:Total(ms)",
         "Size (KB)"},
        {"\\MSSQL$*:Latches\\Wait (ms)", "", "MSSQL$*:Latches", "", "Wait (ms)"},
        {"\\Process(a)\\b))\\*", "", "Process", "a)\\b)", "*"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct path path = paths_parse(cases[i][0]);
        struct buffer again = {.limit = 200};

        assert_text(path.host, cases[i][1]);
        assert_text(path.object, cases[i][2]);
        assert_text(path.instance, cases[i][3]);
        assert_text(path.counter, cases[i][4]);
        path_add(&again, path, '*');
        assert_text(buffer_text(&again), cases[i][0]);
        buffer_release(&again);
    }
}

TEST(a_malformed_path_is_told_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"", "start with a backslash"},
        {"Memory\\Pages/sec", "start with a backslash"},
        {"\\Memory", "counter is missing"},
        {"\\Memory\\", "counter is missing"},
        {"\\\\Memory\\Pages/sec", "two backslashes start a host"},
        {"\\\\host", "object is missing"},
        {"\\\\Memory\\\\Pages/sec", "backslashes are doubled"},
        {"\\\\\\Memory\\x", "host after"},
        {"\\(a)\\x", "object is missing"},
        {"\\A\\B\\C", "too many backslashes"},
        {"\\Process(a\\x", "must end with )"},
        {"\\Process(a\nb)\\x", "control character"},
    };
    struct path path;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(path_parse(text_from(cases[i][0]), &path, &err));
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(a_path_has_a_limit)
{
    char text[PATH_MAX_SIZE + 1];
    struct path path;
    struct error err;

    memset(text, 'x', sizeof text);
    text[0] = text[2] = '\\';
    assert_true(path_parse((struct text){text, PATH_MAX_SIZE}, &path, &err));
    assert_false(path_parse((struct text){text, sizeof text}, &path, &err));
    assert_contains(err.message, "limit of 2048 bytes");
}

TEST(a_name_selects_only_the_first_of_that_name)
{
    assert_true(selects("\\P(W3WP)\\c", "w3wp"));
    assert_false(selects("\\P(w3wp)\\c", "w3wp#1"));
    assert_true(selects("\\P(w3wp#0)\\c", "w3wp"));
    assert_false(selects("\\P(w*#0)\\c", "w3wp#1"));
    assert_true(selects("\\P(w3wp#*)\\c", "w3wp"));
    assert_true(selects("\\P(w3wp#*)\\c", "w3wp#12"));
    assert_false(selects("\\P(w3wp#*)\\c", "w3wp2"));
}

TEST(a_star_or_no_instance_selects_all)
{
    assert_true(selects("\\P(*)\\c", "_Total"));
    assert_true(selects("\\P\\c", "_Total"));
    assert_true(selects("\\P(*/*#*)\\c", "java"));
    assert_true(selects("\\P(*)\\c", ""));
    assert_false(selects("\\P(a*)\\c", ""));
}

TEST(a_name_with_a_line_end_is_written_so_that_it_is_selected_again)
{
    struct path path = {
        .object = TEXT_OF("P"), .instance = TEXT_OF("a\nb"), .counter = TEXT_OF("c")};
    struct buffer line = {.limit = 100};

    path_add(&line, path, '*');
    assert_text(buffer_text(&line), "\\P(a*b)\\c");
    assert_true(selects(buffer_string(&line), "a\nb"));
    buffer_release(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_from_perfmon_need_no_escaping),
        cmocka_unit_test(a_malformed_path_is_told_what_is_wrong),
        cmocka_unit_test(a_path_has_a_limit),
        cmocka_unit_test(a_name_selects_only_the_first_of_that_name),
        cmocka_unit_test(a_star_or_no_instance_selects_all),
        cmocka_unit_test(a_name_with_a_line_end_is_written_so_that_it_is_selected_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
