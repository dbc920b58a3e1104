#include "support/sink_rig.h"

TEST(sends_key_values_with_a_time_only_when_asked)
{
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\h\\o\\c", 0);

    assert_string_equal(sink_rig_line("statsite://h", series, -1.5), "h.o.c:-1.5|kv\n");
    assert_string_equal(sink_rig_line("statsite://h?timestamps=true", series, 1),
                        "h.o.c:1|kv|@" SINK_RIG_TIME "\n");
}

TEST(sends_timers_in_seconds_and_without_a_time)
{
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\h\\o\\c", 0);

    made.counter.type = COUNTER_AVERAGE_TIME;
    assert_string_equal(sink_rig_line("statsite://h?timestamps=true", series, 0.0004),
                        "h.o.c:0.0004|ms\n");
    made.counter.type = COUNTER_ELAPSED;
    assert_string_equal(sink_rig_line("statsite://h", series, 60), "h.o.c:60|ms\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sends_key_values_with_a_time_only_when_asked),
        cmocka_unit_test(sends_timers_in_seconds_and_without_a_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
