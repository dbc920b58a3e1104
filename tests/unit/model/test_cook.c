#include "support/unit.h"

#include "base/compiler.h"
#include "model/cook.h"

#include <math.h>
#include <string.h>

enum {
    COUNTER_32 = 0x10410400,
    DELTA_32 = 0x00400400,
    SAMPLE_FRACTION = 0x20C20400,
    FREQUENCY = 1000,
};

static double next(struct cook *cook, uint32_t type, uint64_t value, uint64_t second)
{
    return cook_next(cook, counter_type_find(type), FREQUENCY,
                     (struct cell){value, second, 4, true});
}

static double second_sample(uint32_t type, uint64_t value_1, uint64_t second_1, uint64_t value_2,
                            uint64_t second_2)
{
    struct cook cook = {0};

    next(&cook, type, value_1, second_1);
    return next(&cook, type, value_2, second_2);
}

/* N goes from 1000 to 1500 and D from 3000 to 5000, at 1000 ticks a second, with 4 items. */
TEST(every_type_follows_its_formula)
{
    static const struct {
        uint32_t type;
        double value;
        bool needs_two;
    } cases[] = {
        {0x00000000, 1500},       {0x00000100, 1500},       {0x00010000, 1500},
        {0x00010100, 1500},       {0x20020400, 30},         {0x20020500, 30},
        {0x30240500, 3.5},        {0x00400400, 500, true},  {0x00400500, 500, true},
        {0x00410400, 250, true},  {0x10410400, 250, true},  {0x10410500, 250, true},
        {0x00450400, 0.25, true}, {0x00450500, 0.25, true}, {0x00550500, 0.25, true},
        {0x00650500, 0.25, true}, {0x20410500, 25, true},   {0x21410500, 75, true},
        {0x20510500, 25, true},   {0x21510500, 75, true},   {0x20610500, 25, true},
        {0x20470500, 25, true},   {0x20570500, 25, true},   {0x20670500, 25, true},
        {0x22410500, 6250, true}, {0x23410500, 375, true},  {0x22510500, 6.25, true},
        {0x23510500, 375, true},  {0x20C20400, 25, true},   {0x30020400, 0.00025, true},
        {0x40020500, 0.25, true},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cook cook = {0};

        assert_int_equal(isnan(next(&cook, cases[i].type, 1000, 3000)) != 0, cases[i].needs_two);
        assert_near(next(&cook, cases[i].type, 1500, 5000), cases[i].value);
    }
}

TEST(bases_and_text_have_no_value)
{
    static const uint32_t hidden[] = {0x40030401, 0x40030402, 0x40030403, 0x40030500, 0x40030503,
                                      0x42030500, 0x00000B00, 0x40000200, 0x80000000};

    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        assert_null(counter_type_find(hidden[i]));
}

TEST(a_real_is_itself_and_never_infinite)
{
    assert_near(second_sample(COUNTER_REAL, 0, 0, 0xC004000000000000, 0), -2.5);
    assert_true(isnan(second_sample(COUNTER_REAL, 0, 0, 0x7FF0000000000000, 0)));
}

TEST(a_large_value_may_be_negative)
{
    assert_near(second_sample(COUNTER_VALUE, 0, 0, (uint64_t)-7, 0), -7);
}

TEST(nothing_is_capped_at_100)
{
    assert_near(second_sample(COUNTER_BUSY, 0, 0, 6000, 1000), 600);
    assert_near(second_sample(COUNTER_FRACTION, 0, 0, 30, 20), 150);
}

TEST(an_inverse_timer_stops_at_0)
{
    assert_near(second_sample(COUNTER_BUSY_INVERSE, 0, 0, 1010, 1000), 0);
}

TEST(an_average_of_no_operations_is_0)
{
    assert_near(second_sample(COUNTER_AVERAGE_TIME, 70, 5, 70, 5), 0);
    assert_near(second_sample(COUNTER_AVERAGE, 70, 5, 70, 5), 0);
    assert_near(second_sample(SAMPLE_FRACTION, 70, 5, 70, 5), 0);
    assert_near(second_sample(COUNTER_FRACTION, 0, 0, 0, 0), 0);
}

TEST(a_clock_that_stands_or_goes_back_gives_a_gap)
{
    assert_true(isnan(second_sample(COUNTER_RATE, 0, 5000, 10, 5000)));
    assert_true(isnan(second_sample(COUNTER_RATE, 0, 5000, 10, 4000)));
    assert_true(isnan(second_sample(COUNTER_ELAPSED, 0, 0, 5000, 4000)));
}

TEST(a_32_bit_wrap_is_carried_over)
{
    assert_near(second_sample(COUNTER_32, 4294967286, 0, 10, 1000), 20);
    assert_near(second_sample(COUNTER_32, 4294967286, 0, 0, 1000), 10);
    assert_near(second_sample(COUNTER_AVERAGE, 0, 4294967286, 100, 10), 5);
}

TEST(a_fast_counter_wraps_again_and_again)
{
    const uint32_t step = 1500000000;
    struct cook cook = {0};
    uint32_t value = 0;

    next(&cook, DELTA_32, value, 0);
    for (uint64_t i = 1; i <= 20; i++) {
        value += step;
        assert_near(next(&cook, DELTA_32, value, 0), step);
        assert_int_equal(cook_totals(&cook, (struct cell){value}).value, i * step);
    }
}

TEST(a_reset_is_not_taken_for_a_wrap)
{
    struct cook cook = {0};

    assert_true(isnan(second_sample(COUNTER_32, 1100, 0, 3, 1000)));
    assert_true(isnan(second_sample(COUNTER_RATE, 4294967286, 0, 10, 1000)));

    next(&cook, DELTA_32, 4000000000, 0);
    assert_near(next(&cook, DELTA_32, 4000000100, 0), 100);
    assert_true(isnan(next(&cook, DELTA_32, 5, 0)));
    assert_near(next(&cook, DELTA_32, 25, 0), 20);
}

TEST(a_bad_read_gives_no_spike_on_the_way_back)
{
    struct cook cook = {0};

    next(&cook, COUNTER_RATE, 1050, 1000);
    assert_near(next(&cook, COUNTER_RATE, 1100, 2000), 50);
    assert_true(isnan(next(&cook, COUNTER_RATE, 0, 3000)));
    assert_near(next(&cook, COUNTER_RATE, 0, 4000), 0);
    assert_true(isnan(next(&cook, COUNTER_RATE, 1150, 5000)));
    assert_near(next(&cook, COUNTER_RATE, 1200, 6000), 50);
}

TEST(an_absent_cell_is_a_gap_and_so_is_the_next)
{
    struct cook cook = {0};

    next(&cook, COUNTER_RATE, 10, 1000);
    assert_true(isnan(cook_next(&cook, counter_type_find(COUNTER_RATE), 1, (struct cell){0})));
    assert_true(isnan(next(&cook, COUNTER_RATE, 30, 3000)));
    assert_near(next(&cook, COUNTER_RATE, 40, 4000), 10);
}

static uint64_t bits_of(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

TEST(a_tally_starts_from_zero_and_may_fall)
{
    struct cook cook = {0};

    assert_near(next(&cook, COUNTER_TALLY, bits_of(2.5), 0), 2.5);
    assert_near(next(&cook, COUNTER_TALLY, bits_of(10), 0), 7.5);
    assert_near(next(&cook, COUNTER_TALLY, bits_of(9), 0), -1);
}

TEST(a_tally_rate_has_a_gap_while_its_clock_stands)
{
    struct cook cook = {0};

    assert_near(next(&cook, COUNTER_TALLY_RATE, bits_of(30), 2000), 15);
    assert_true(isnan(next(&cook, COUNTER_TALLY_RATE, bits_of(30), 2000)));
    assert_near(next(&cook, COUNTER_TALLY_RATE, bits_of(31), 3000), 1);
    assert_near(next(&cook, COUNTER_TALLY_RATE, bits_of(33), 4000), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_follows_its_formula),
        cmocka_unit_test(bases_and_text_have_no_value),
        cmocka_unit_test(a_real_is_itself_and_never_infinite),
        cmocka_unit_test(a_large_value_may_be_negative),
        cmocka_unit_test(nothing_is_capped_at_100),
        cmocka_unit_test(an_inverse_timer_stops_at_0),
        cmocka_unit_test(an_average_of_no_operations_is_0),
        cmocka_unit_test(a_clock_that_stands_or_goes_back_gives_a_gap),
        cmocka_unit_test(a_32_bit_wrap_is_carried_over),
        cmocka_unit_test(a_fast_counter_wraps_again_and_again),
        cmocka_unit_test(a_reset_is_not_taken_for_a_wrap),
        cmocka_unit_test(a_bad_read_gives_no_spike_on_the_way_back),
        cmocka_unit_test(an_absent_cell_is_a_gap_and_so_is_the_next),
        cmocka_unit_test(a_tally_starts_from_zero_and_may_fall),
        cmocka_unit_test(a_tally_rate_has_a_gap_while_its_clock_stands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
