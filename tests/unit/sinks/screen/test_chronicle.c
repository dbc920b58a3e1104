#include "sinks/screen/chronicle.h"

#include "base/calendar.h"
#include "support/sink_rig.h"

enum { FAST = 1, SLOW = 2 };

static void add(struct chronicle *chronicle, int64_t second, uint32_t due,
                const struct series *series, double value)
{
    const struct sample sample = {series, .value = value};
    const struct round round = {second * NS_PER_SECOND, &sample, series ? 1 : 0, due};
    struct error err;

    assert_true(chronicle_add_round(chronicle, &round, &err));
}

static const struct chronicle_entry *first(const struct chronicle *chronicle)
{
    return chronicle_entry(chronicle, chronicle_next(chronicle, 0));
}

/* A digit for each value, and a space for a gap. */
static void assert_trace(const struct chronicle *chronicle, const char *expected)
{
    size_t count = text_from(expected).size;
    float columns[TREND_MAX_COLUMNS];
    char digits[TREND_MAX_COLUMNS + 1] = "";

    chronicle_trace(chronicle, first(chronicle), columns, count);
    for (size_t i = 0; i < count; i++)
        digits[i] = "0123456789 "[isnan(columns[i]) ? 10 : (int)columns[i]];
    assert_string_equal(digits, expected);
}

static struct series *make(struct made_series *made, const char *path, uint32_t number)
{
    made_series_init(made, path, number)->interval = FAST;
    made->instance.identity = number;
    return &made->series;
}

TEST(gaps_show_and_do_not_count)
{
    struct chronicle chronicle = {0};
    struct made_series made;
    const struct series *series = make(&made, "\\\\h\\A\\x", 0);

    add(&chronicle, 1, FAST, series, 2);
    add(&chronicle, 2, FAST, series, NAN);
    assert_true(isnan(first(&chronicle)->last));
    add(&chronicle, 3, FAST, NULL, 0);
    add(&chronicle, 4, FAST, series, 7);
    assert_trace(&chronicle, " 2  7");
    assert_near(first(&chronicle)->mean, 4.5);
    assert_near(first(&chronicle)->least, 2);
    assert_near(first(&chronicle)->most, 7);
    chronicle_release(&chronicle);
}

TEST(a_late_answer_fills_the_round_that_it_missed)
{
    struct chronicle chronicle = {0};
    struct made_series made;
    const struct series *series = make(&made, "\\\\h\\A\\x", 0);

    for (int64_t second = 1; second <= 5; second++) {
        add(&chronicle, second, FAST, NULL, 0);
        add(&chronicle, second, 0, series, (double)second);
    }
    assert_trace(&chronicle, " 12345");
    chronicle_release(&chronicle);
}

TEST(a_series_leaves_only_when_it_misses_its_own_rounds)
{
    struct chronicle chronicle = {0};
    struct made_series made;

    make(&made, "\\\\h\\A\\x", 0)->interval = SLOW;
    add(&chronicle, 0, FAST | SLOW, &made.series, 1);
    for (int i = 0; i < 10; i++)
        add(&chronicle, 1, FAST, NULL, 0);
    assert_trace(&chronicle, " 1");
    for (int i = 0; i < CHRONICLE_PATIENCE; i++)
        add(&chronicle, 2, FAST | SLOW, NULL, 0);
    assert_int_equal(chronicle.count, 0);
    chronicle_release(&chronicle);
}

TEST(a_renamed_instance_keeps_its_past)
{
    struct chronicle chronicle = {0};
    struct made_series made;

    add(&chronicle, 1, FAST, make(&made, "\\\\h\\A(w3wp#1)\\x", 5), 1);
    make(&made, "\\\\h\\A(w3wp)\\x", 5)->serial = 99;
    add(&chronicle, 2, FAST, &made.series, 2);
    assert_text(first(&chronicle)->path.instance, "w3wp");
    assert_trace(&chronicle, " 12");
    chronicle_release(&chronicle);
}

TEST(churn_takes_no_more_room_live_and_has_a_limit_in_a_file)
{
    struct chronicle live = {0};
    struct chronicle file = {.is_whole_file = true};
    struct made_series made;

    for (uint32_t i = 0; i <= CHRONICLE_MAX_ENTRIES; i++) {
        char path[32];

        snprintf(path, sizeof path, "\\\\h\\A(%u)\\x", i);
        make(&made, path, i)->slot = 0;
        add(&live, 0, FAST, &made.series, 1);
        add(&file, 0, FAST, &made.series, 1);
    }
    assert_int_equal(live.used, CHRONICLE_PATIENCE + 1);
    assert_int_equal(file.count, CHRONICLE_MAX_ENTRIES);
    assert_int_equal(file.left_out, 1);
    chronicle_release(&live);
    chronicle_release(&file);
}

TEST(a_file_has_no_gap_between_samples_but_one_where_time_is_missing)
{
    struct chronicle chronicle = {.is_whole_file = true};
    struct made_series made;
    const struct series *series = make(&made, "\\\\h\\A\\x", 0);

    add(&chronicle, 100, FAST, series, 1);
    assert_trace(&chronicle, "111");
    add(&chronicle, 110, FAST, series, 2);
    assert_trace(&chronicle, "1112222");
    add(&chronicle, 200, FAST, series, 3);
    add(&chronicle, 50, FAST, series, 9); /* the clock was set back */
    assert_trace(&chronicle, "92       3");
    chronicle_release(&chronicle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_show_and_do_not_count),
        cmocka_unit_test(a_late_answer_fills_the_round_that_it_missed),
        cmocka_unit_test(a_series_leaves_only_when_it_misses_its_own_rounds),
        cmocka_unit_test(a_renamed_instance_keeps_its_past),
        cmocka_unit_test(churn_takes_no_more_room_live_and_has_a_limit_in_a_file),
        cmocka_unit_test(a_file_has_no_gap_between_samples_but_one_where_time_is_missing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
