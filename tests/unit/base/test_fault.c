#include "support/unit.h"

#include "base/buffer.h"
#include "base/fault.h"

static void keep_line(void *context, enum log_level level, const char *message)
{
    buffer_add_format(context, "%s %s\n", log_level_names[level], message);
}

TEST(a_fault_is_logged_once_on_one_line_and_so_is_its_recovery)
{
    struct buffer lines = {.limit = 4096};
    struct log log = {LOG_LEVEL_INFO, keep_line, &lines};
    struct fault fault = {0};

    fault_clear(&fault, &log, "disk");
    for (int i = 0; i < 5; i++)
        fault_raise(&fault, &log, "disk", "a\nb");
    for (int i = 0; i < 5; i++)
        fault_clear(&fault, &log, "disk");
    assert_text(buffer_text(&lines), "warning disk: a?b\ninfo disk: recovered\n");
    buffer_release(&lines);
}

TEST(one_that_comes_and_goes_does_not_fill_the_log)
{
    struct buffer lines = {.limit = 1 << 20};
    struct log log = {LOG_LEVEL_INFO, keep_line, &lines};
    struct fault fault = {0};

    for (int i = 0; i < 1000; i++) {
        fault_raise(&fault, &log, "x", "bad");
        fault_clear(&fault, &log, "x");
    }
    assert_text(buffer_text(&lines), "warning x: bad\ninfo x: recovered\nwarning x: bad\n");
    fault_clear(&fault, &log, "x");
    assert_false(fault.is_raised);
    buffer_release(&lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_logged_once_on_one_line_and_so_is_its_recovery),
        cmocka_unit_test(one_that_comes_and_goes_does_not_fill_the_log),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
