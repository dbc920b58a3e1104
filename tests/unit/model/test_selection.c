#include "support/unit.h"

#include "model/selection.h"

static bool add(struct selection *selection, uint64_t interval_ms, struct error *err)
{
    char path[] = "\\Memory\\Pages/sec";
    struct rule rule = {.interval_ms = interval_ms, .origin = "a.yaml:1", .set = "system"};

    return path_parse(text_from(path), &rule.path, err) && selection_add(selection, rule, err);
}

TEST(intervals_are_ranked_from_the_shortest_and_texts_are_copied)
{
    struct selection *selection = selection_new();
    struct error err;

    assert_true(add(selection, 5000, &err) && add(selection, 0, &err) &&
                add(selection, 100, &err) && add(selection, 5000, &err));
    assert_int_equal(selection_intervals(selection), 3);
    assert_int_equal(selection_interval_of(selection, &selection->rules[0]), 2);
    assert_int_equal(selection_interval_of(selection, &selection->rules[1]), 0);
    assert_int_equal(selection_interval_of(selection, &selection->rules[2]), 1);
    assert_text(selection->rules[0].path.counter, "Pages/sec");
    assert_string_equal(selection->rules[0].origin, "a.yaml:1");
    assert_string_equal(selection->rules[0].set, "system");
    selection_release(selection);
}

TEST(the_number_of_intervals_has_a_limit)
{
    struct selection *selection = selection_new();
    struct error err;

    for (uint64_t i = 1; i <= SELECTION_MAX_INTERVALS; i++)
        assert_true(add(selection, i * 100, &err));
    assert_int_equal(selection_intervals(selection), ALL_INTERVALS);
    assert_false(add(selection, 50, &err));
    assert_contains(err.message, "limit of 32");
    selection_release(selection);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_are_ranked_from_the_shortest_and_texts_are_copied),
        cmocka_unit_test(the_number_of_intervals_has_a_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
