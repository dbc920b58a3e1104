#include "base/calendar.h"
#include "sinks/delivery/pause.h"
#include "support/unit.h"

#include <limits.h>

TEST(doubles_up_to_a_limit_and_loses_up_to_half_by_chance)
{
    assert_int_equal(pause_after_failures(1, 0), 250);
    assert_int_equal(pause_after_failures(3, 0), 1000);
    assert_int_equal(pause_after_failures(3, 499), 501);
    assert_int_equal(pause_after_failures(UINT_MAX, 0), PAUSE_LONGEST_MS);
    assert_in_range(pause_after_failures(9, UINT64_MAX), 2500, 5000);
    assert_int_equal(pause_after_throttling(1, 9999), 10001);
    assert_int_equal(pause_after_throttling(UINT_MAX, 0), 3600000);
}

TEST(reads_retry_after_as_seconds_or_a_date)
{
    static const struct {
        const char *header;
        uint64_t pause_ms;
    } cases[] = {
        {"7", 7000},
        {"18446744073709551615", PAUSE_LONGEST_ASKED_MS},
        {"Mon, 01 Jan 2024 00:01:30 GMT", 90000},
        {"Sun, 01 Dec 2024 00:00:00 GMT", PAUSE_LONGEST_ASKED_MS},
        {"Sun, 31 Dec 2023 23:59:59 GMT", 0},
        {"Mon, 01 Jan 2024 00:01:30 CET", 0},
        {"Mon, 32 Jan 2024 00:01:30 GMT", 0},
        {"-1", 0},
        {"", 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(pause_asked_for(text_from(cases[i].header), 1704067200 * NS_PER_SECOND),
                         cases[i].pause_ms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doubles_up_to_a_limit_and_loses_up_to_half_by_chance),
        cmocka_unit_test(reads_retry_after_as_seconds_or_a_date),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
