#include "sinks/delivery/bursts.h"
#include "support/unit.h"

static uint64_t ms_to_send(const struct bursts *bursts, size_t count)
{
    return (count - 1) / bursts->size * bursts->pause_ms;
}

TEST(large_datagrams_make_short_bursts)
{
    assert_int_equal(bursts_for_rounds(64).size, 64);
    assert_int_equal(bursts_for_rounds(512).size, 64);
    assert_int_equal(bursts_for_rounds(1432).size, 35);
    assert_int_equal(bursts_for_rounds(65507).size, 1);
}

TEST(bursts_grow_only_as_far_as_time_demands)
{
    struct bursts bursts = bursts_for_rounds(512);

    assert_false(bursts_spread(&bursts, 64, 64, 1000));
    assert_true(bursts_spread(&bursts, 10000, 10000, 2000));
    assert_int_equal(bursts.size, 64);

    assert_true(bursts_spread(&bursts, 10000, 100000, 60000));
    assert_in_range(ms_to_send(&bursts, 100000), 490, 500);
    assert_false(bursts_spread(&bursts, 1, 1, 60190));
    assert_true(bursts_spread(&bursts, 10000, 10000, 60200));
    assert_in_range(ms_to_send(&bursts, 10000), 90, 100);
    assert_true(bursts_spread(&bursts, 10000, 10000, 60200));
    assert_int_equal(ms_to_send(&bursts, 10000), 0);

    assert_true(bursts_spread(&bursts, 65, 65, 70000));
    assert_int_equal(bursts.size, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_datagrams_make_short_bursts),
        cmocka_unit_test(bursts_grow_only_as_far_as_time_demands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
