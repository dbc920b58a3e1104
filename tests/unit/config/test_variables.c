#include "config/variables.h"

#include "support/unit.h"

#include <uv.h>

/* `expected` is the text, or else a part of the error. */
static void check(const char *text, bool is_right, const char *expected)
{
    struct buffer expanded = {.limit = 24};
    struct error err;

    assert_int_equal(uv_os_setenv("TACHO_A", "${ü}"), 0);
    assert_int_equal(variables_expand(text_from(text), &expanded, &err), is_right);
    if (is_right)
        assert_text(buffer_text(&expanded), expected);
    else
        assert_contains(err.message, expected);
    buffer_release(&expanded);
}

TEST(a_variable_is_replaced_once)
{
    check("<${TACHO_A}${TACHO_A}>", true, "<${ü}${ü}>");
}

TEST(other_dollars_stay)
{
    check("MSSQL$PROD $$ $", true, "MSSQL$PROD $$ $");
    check("$${TACHO_A}", true, "${TACHO_A}");
}

TEST(what_cannot_be_replaced_is_an_error)
{
    check("${TACHO_UNSET}", false, "the environment variable TACHO_UNSET is not set");
    check("${TACHO_A", false, "write $${ for a plain ${");
    check("${}", false, "expected the name");
    check("${TACHO_A:-x}", false, "expected the name");
    check("twenty bytes, and so ${TACHO_A}", false, "longer than the limit of 24");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_is_replaced_once),
        cmocka_unit_test(other_dollars_stay),
        cmocka_unit_test(what_cannot_be_replaced_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
