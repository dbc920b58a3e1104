#include "support/unit.h"

#include "base/calendar.h"

TEST(moments_are_written_in_utc)
{
    assert_string_equal(calendar_rfc3339(0).string, "1970-01-01T00:00:00.000Z");
    assert_string_equal(calendar_rfc3339(-1).string, "1969-12-31T23:59:59.999Z");
    assert_string_equal(calendar_rfc3339(951868799 * NS_PER_SECOND + 5 * NS_PER_MS).string,
                        "2000-02-29T23:59:59.005Z");
    assert_string_equal(calendar_rfc3339(4107542400 * NS_PER_SECOND).string,
                        "2100-03-01T00:00:00.000Z");
    assert_string_equal(calendar_rfc3339(INT64_MIN).string, "1677-09-21T00:12:43.145Z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_are_written_in_utc),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
