#include "support/sink_rig.h"

TEST(sends_gauges_and_a_zero_before_a_negative_one)
{
    struct made_series made;
    const struct series *series = made_series_init(&made, "\\\\h\\o(i)\\c", 0);

    made.counter.type = COUNTER_AVERAGE_TIME;
    assert_string_equal(sink_rig_line("statsd://h?prefix=P", series, 0.0004),
                        "P.h.o.i.c:0.0004|g\n");
    assert_string_equal(sink_rig_line("statsd://h", series, -3), "h.o.i.c:0|g\nh.o.i.c:-3|g\n");
    assert_string_equal(sink_rig_line("statsd://h", series, -0.0), "h.o.i.c:0|g\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sends_gauges_and_a_zero_before_a_negative_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
