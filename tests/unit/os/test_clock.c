#include "support/unit.h"

#include "base/calendar.h"
#include "os/clock.h"

static bool was_set(int64_t elapsed_ms, int64_t gain_ms)
{
    const struct clock_pair before = {1700000000 * NS_PER_SECOND, 5};

    return clock_was_set(before,
                         (struct clock_pair){before.utc_ns + (elapsed_ms + gain_ms) * NS_PER_MS,
                                             5 + (uint64_t)(elapsed_ms * NS_PER_MS)});
}

TEST(a_step_either_way_is_told_from_steering)
{
    assert_false(was_set(100, 16));
    assert_false(was_set(3600000, -2000));
    assert_true(was_set(1000, 200));
    assert_true(was_set(1000, -3600000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_either_way_is_told_from_steering),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
