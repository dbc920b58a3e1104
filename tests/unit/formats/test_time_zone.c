#include "base/calendar.h"
#include "formats/time_zone.h"
#include "support/unit.h"

static const struct time_zone berlin = {-60, -120, {10, 0, 5, 180}, {3, 0, 5, 120}};
static const struct time_zone sydney = {-600, -660, {4, 0, 1, 180}, {10, 0, 1, 120}};
static const struct time_zone phoenix = {420, 360};

static int64_t at(int month, int day, int hour, int minute)
{
    int64_t time_ns = 0;

    assert_true(calendar_time((struct calendar_date){2026, month, day, hour, minute}, &time_ns));
    return time_ns;
}

TEST(the_clocks_change_on_the_last_sunday)
{
    assert_int_equal(time_zone_to_utc(&berlin, at(3, 29, 1, 59), 0), at(3, 29, 0, 59));
    assert_int_equal(time_zone_to_utc(&berlin, at(3, 29, 3, 0), 0), at(3, 29, 1, 0));
    assert_int_equal(time_zone_to_utc(&berlin, at(10, 25, 3, 0), 0), at(10, 25, 2, 0));
}

TEST(the_hour_that_comes_twice_is_the_first_unless_that_is_past)
{
    assert_int_equal(time_zone_to_utc(&berlin, at(10, 25, 2, 30), 0), at(10, 25, 0, 30));
    assert_int_equal(time_zone_to_utc(&berlin, at(10, 25, 2, 30), at(10, 25, 0, 50)),
                     at(10, 25, 1, 30));
    assert_int_equal(time_zone_to_utc(&berlin, at(7, 1, 12, 0), at(7, 2, 0, 0)), at(7, 1, 10, 0));
}

TEST(summer_may_span_the_new_year_or_never_come)
{
    assert_int_equal(time_zone_to_utc(&sydney, at(1, 5, 12, 0), 0), at(1, 5, 1, 0));
    assert_int_equal(time_zone_to_utc(&sydney, at(7, 5, 12, 0), 0), at(7, 5, 2, 0));
    assert_int_equal(time_zone_to_utc(&phoenix, at(7, 5, 12, 0), 0), at(7, 5, 19, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clocks_change_on_the_last_sunday),
        cmocka_unit_test(the_hour_that_comes_twice_is_the_first_unless_that_is_past),
        cmocka_unit_test(summer_may_span_the_new_year_or_never_come),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
