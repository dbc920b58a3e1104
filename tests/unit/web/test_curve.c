#include "support/unit.h"
#include "web/curve.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#define TIMES(...) (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__}))

static void add(struct curve *curve, int64_t time_ms, double value)
{
    assert_true(curve_add(curve, &(struct bucket){time_ms, time_ms, 1, value, value, value}));
}

/* Valid until the next call. */
static const char *written(struct curve *curve, int64_t from_ms)
{
    static char text[1024];
    struct buffer json = {.limit = sizeof text - 1};

    curve_write(curve, from_ms, &json);
    assert_false(json.failed);
    snprintf(text, sizeof text, "%s", buffer_string(&json));
    buffer_release(&json);
    curve_release(curve);
    return text;
}

static const char *of_ones(int64_t width_ms, const int64_t *times_ms, size_t count)
{
    struct curve curve = {width_ms};

    for (size_t i = 0; i < count; i++)
        add(&curve, times_ms[i], 1);
    return written(&curve, 0);
}

TEST(few_values_are_given_as_they_are)
{
    assert_string_equal(of_ones(1, NULL, 0), "\"t\":[],\"avg\":[]");
    assert_string_equal(of_ones(1, TIMES(7)), "\"t\":[7],\"avg\":[1]");
    assert_string_equal(of_ones(1, TIMES(7, 90000)), "\"t\":[7,90000],\"avg\":[1,1]");
}

TEST(one_missing_value_is_a_gap_and_a_late_one_is_not)
{
    assert_string_equal(of_ones(1, TIMES(0, 100, 200, 399, 500)),
                        "\"t\":[0,100,200,300,399,500],\"avg\":[1,1,1,null,1,1]");
    assert_null(strstr(of_ones(1, TIMES(0, 100, 200, 370, 400, 500)), "null"));
}

TEST(a_change_of_pace_is_no_gap)
{
    assert_null(
        strstr(of_ones(1, TIMES(0, 1, 2, 3, 4, 5, 6, 66, 126, 186, 246, 306, 366)), "null"));
    assert_null(
        strstr(of_ones(1, TIMES(0, 60, 120, 180, 240, 300, 301, 302, 303, 304, 305)), "null"));
}

TEST(a_series_slower_than_the_buckets_has_no_gaps_but_its_own)
{
    assert_contains(of_ones(10, TIMES(5, 35, 65, 95, 215, 245)),
                    "\"t\":[0,30,60,90,120,210,240],\"avg\":[1,1,1,1,null,1,1]");
}

TEST(bursts_are_not_joined_across_empty_buckets)
{
    assert_contains(of_ones(10, TIMES(1, 2, 31, 32, 61, 62, 71, 72)),
                    "\"t\":[0,10,30,40,60,70],\"avg\":[1,null,1,null,1,1]");
}

TEST(a_bucket_keeps_its_peaks_whatever_the_order)
{
    struct curve curve = {10};

    add(&curve, 21, 5);
    add(&curve, 12, -4);
    add(&curve, 25, 1);
    add(&curve, 19, 100);
    assert_string_equal(written(&curve, 11),
                        "\"t\":[11,20],\"avg\":[48,3],\"min\":[-4,1],\"max\":[100,5]");
}

TEST(summaries_wider_than_the_buckets_leave_no_gaps)
{
    struct curve curve = {10};

    for (int64_t start_ms = 0; start_ms < 120; start_ms += 40)
        assert_true(curve_add(&curve, &(struct bucket){start_ms, start_ms + 39, 40, 80, 1, 3}));
    assert_contains(written(&curve, 0), "\"t\":[10,50,90],\"avg\":[2,2,2]");
}

TEST(an_average_stays_within_the_extremes)
{
    struct curve curve = {10};

    for (int64_t time_ms = 0; time_ms < 3; time_ms++)
        add(&curve, time_ms, 0.1);
    add(&curve, 10, DBL_MAX);
    add(&curve, 11, DBL_MAX / 2);
    assert_contains(written(&curve, 0), "\"avg\":[0.1,null]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_values_are_given_as_they_are),
        cmocka_unit_test(one_missing_value_is_a_gap_and_a_late_one_is_not),
        cmocka_unit_test(a_change_of_pace_is_no_gap),
        cmocka_unit_test(a_series_slower_than_the_buckets_has_no_gaps_but_its_own),
        cmocka_unit_test(bursts_are_not_joined_across_empty_buckets),
        cmocka_unit_test(a_bucket_keeps_its_peaks_whatever_the_order),
        cmocka_unit_test(summaries_wider_than_the_buckets_leave_no_gaps),
        cmocka_unit_test(an_average_stays_within_the_extremes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
