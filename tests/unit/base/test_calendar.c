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

TEST(a_date_or_a_filetime_gives_its_moment_if_there_is_one)
{
    static const struct calendar_date impossible[] = {
        {2023, 2, 29}, {2024, 0, 1}, {2024, 13, 1}, {1969, 12, 31}, {2200, 1, 1}, {2024, 1, 1, 24},
    };
    int64_t time_ns;

    assert_true(calendar_time((struct calendar_date){2024, 2, 29, 23, 59, 58, 7}, &time_ns));
    assert_string_equal(calendar_rfc3339(time_ns).string, "2024-02-29T23:59:58.007Z");
    for (size_t i = 0; i < COUNT_OF(impossible); i++)
        assert_false(calendar_time(impossible[i], &time_ns));

    assert_true(calendar_from_filetime(UINT64_C(128315940386596596), &time_ns));
    assert_string_equal(calendar_rfc3339(time_ns).string, "2007-08-14T19:40:38.659Z");
    assert_false(calendar_from_filetime(0, &time_ns));
    assert_false(calendar_from_filetime(UINT64_MAX, &time_ns));
}

TEST(rfc_3339_is_read_strictly)
{
    static const char *const wrong[] = {
        "",
        "2024-02-29",
        "2024-02-29T10:00Z",
        "2024-02-29T10:00:00",
        "2023-02-29T10:00:00Z",
        "2024-2-29T10:00:00Z",
        "2024-02-29T10:00:00.Z",
        "2024-02-29T10:00:00+0100",
        "2024-02-29T10:00:00+24:00",
        "2024-02-29T10:00:00Z ",
    };
    int64_t time_ns;

    assert_true(calendar_parse_rfc3339(TEXT_OF("2000-02-29T23:59:59.0050000019Z"), &time_ns));
    assert_int_equal(time_ns, 951868799005000001);
    assert_true(calendar_parse_rfc3339(TEXT_OF("2100-02-28t18:30:00-05:30"), &time_ns));
    assert_int_equal(time_ns, 4107542400 * NS_PER_SECOND);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(calendar_parse_rfc3339(text_from(wrong[i]), &time_ns));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_are_written_in_utc),
        cmocka_unit_test(a_date_or_a_filetime_gives_its_moment_if_there_is_one),
        cmocka_unit_test(rfc_3339_is_read_strictly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
