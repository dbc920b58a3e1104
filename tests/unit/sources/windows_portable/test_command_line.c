#include "sources/windows/portable/command_line.h"
#include "support/unit.h"

static void check(const char *line, const char *expected)
{
    struct buffer value = {.limit = 100};

    assert_int_equal(command_line_add_value(&value, text_from(line), "-ap"), expected != NULL);
    assert_text(buffer_text(&value), expected ? expected : "");
    buffer_release(&value);
}

TEST(the_pool_is_found_in_a_workers_line)
{
    check("c:\\windows\\system32\\inetsrv\\w3wp.exe -ap \"Default App Pool\" -v \"v4.0\" -l "
          "\"webengine4.dll\" -a \\\\.\\pipe\\iisipm1 -w \"\" -m 0",
          "Default App Pool");
    check("w3wp -a x\t-AP  Shop", "Shop");
}

TEST(only_a_whole_argument_is_the_option)
{
    check("w3wp -apx a", NULL);
    check("\"c:\\my -ap folder\\w3wp.exe\" -v 4", NULL);
    check("w3wp -ap", NULL);
    check("", NULL);
}

TEST(quoting_is_undone)
{
    check("x -ap a\\\\b", "a\\\\b");
    check("x -ap \"a\\\"b\"", "a\"b");
    check("x -ap \"a\\\\\" b", "a\\");
    check("x -ap a\\\\\\\"b", "a\\\"b");
    check("x -ap \"a\"\"b c\"", "a\"b c");
    check("x -ap \"\" y", "");
    check("x -ap \"never closed", "never closed");
}

TEST(an_argument_past_the_limit_is_stepped_over)
{
    struct buffer value = {.limit = 4};

    assert_true(command_line_add_value(&value, TEXT_OF("a-long-program -ap pool"), "-ap"));
    assert_text(buffer_text(&value), "pool");
    buffer_release(&value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pool_is_found_in_a_workers_line),
        cmocka_unit_test(only_a_whole_argument_is_the_option),
        cmocka_unit_test(quoting_is_undone),
        cmocka_unit_test(an_argument_past_the_limit_is_stepped_over),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
