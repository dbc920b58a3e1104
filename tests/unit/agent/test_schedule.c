#include "support/unit.h"

#include "agent/schedule.h"

static const struct selection two = {.intervals_ms = {1000, 1500}, .interval_count = 2};

TEST(rounds_do_not_drift_when_the_timer_is_late)
{
    static const struct tick expected[] = {{1007, 1}, {1507, 2}, {2007, 1}, {3007, 3}, {4007, 1}};
    struct schedule schedule = {7, 7};

    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_int_equal(schedule_next_ms(&schedule, &two), expected[i].due_ms);

        struct tick tick = schedule_take(&schedule, &two, expected[i].due_ms + 30);
        assert_int_equal(tick.due_ms, expected[i].due_ms);
        assert_int_equal(tick.intervals, expected[i].intervals);
        assert_int_equal(tick.missed, 0);
    }
}

TEST(a_timer_that_is_early_takes_nothing)
{
    struct schedule schedule = {0};

    assert_int_equal(schedule_take(&schedule, &two, 999).intervals, 0);
    assert_int_equal(schedule_next_ms(&schedule, &two), 1000);
}

TEST(a_stall_is_counted_and_not_made_up_for)
{
    struct schedule schedule = {0};
    struct tick tick = schedule_take(&schedule, &two, 60100);

    assert_int_equal(tick.intervals, 3);
    assert_int_equal(tick.missed, 59);
    assert_int_equal(schedule_next_ms(&schedule, &two), 61000);
}

TEST(a_round_that_is_more_than_half_late_is_missed)
{
    const struct selection one = {.intervals_ms = {1000}, .interval_count = 1};
    struct schedule schedule = {0};
    struct tick tick = schedule_take(&schedule, &one, 1900);

    assert_int_equal(tick.intervals, 0);
    assert_int_equal(tick.missed, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_do_not_drift_when_the_timer_is_late),
        cmocka_unit_test(a_timer_that_is_early_takes_nothing),
        cmocka_unit_test(a_stall_is_counted_and_not_made_up_for),
        cmocka_unit_test(a_round_that_is_more_than_half_late_is_missed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
