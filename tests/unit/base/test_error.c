#include "support/unit.h"

#include <errno.h>
#include <string.h>

TEST(each_caller_adds_what_it_knows)
{
    struct error err;

    error_errno(&err, EACCES, "cannot open %s", "x");
    error_wrap(&err, "reading %s", "System");
    assert_string_equal(err.message, "reading System: cannot open x: permission denied");
}

TEST(a_long_message_is_cut)
{
    struct error err;

    error_set(&err, "%1000s", "");
    error_wrap(&err, "outer");
    assert_int_equal(strlen(err.message), sizeof err.message - 1);
    assert_contains(err.message, "outer: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_caller_adds_what_it_knows),
        cmocka_unit_test(a_long_message_is_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
