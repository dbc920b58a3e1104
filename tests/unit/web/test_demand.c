#include "support/unit.h"
#include "web/demand.h"

#include <stdio.h>

static bool ask(struct demand *demand, unsigned number, uint64_t now_ms)
{
    char counter[16];

    snprintf(counter, sizeof counter, "%u", number);
    return demand_ask(demand, (struct path){.object = TEXT_OF("O"), .counter = text_from(counter)},
                      now_ms);
}

/* How many rules the selection has now, or 0 if it has not changed. */
static size_t review(struct demand *demand, uint64_t now_ms)
{
    const struct rule rule = {{.object = TEXT_OF("Base"), .counter = TEXT_OF("*")}, 250, ""};
    struct selection *base = selection_new();
    struct error err;

    assert_true(selection_add(base, rule, &err));

    struct selection *selection = demand_review(demand, base, now_ms);
    size_t count = selection ? selection->rule_count : 0;
    for (size_t i = 0; i < count; i++)
        assert_int_equal(selection->rules[i].interval_ms, 250);
    selection_release(selection);
    selection_release(base);
    return count;
}

TEST(a_path_is_collected_until_a_while_after_it_was_last_asked_for)
{
    struct demand demand = {0};

    assert_true(ask(&demand, 1, 0) && ask(&demand, 2, 0));
    assert_int_equal(review(&demand, 0), 3);
    assert_true(ask(&demand, 2, 1000));
    assert_int_equal(review(&demand, DEMAND_LINGER_MS - 1), 0);
    assert_int_equal(review(&demand, DEMAND_LINGER_MS), 2);
    assert_false(demand_is_settled(&demand));
    assert_int_equal(review(&demand, DEMAND_LINGER_MS + 1000), 1);
    assert_true(demand_is_settled(&demand));
    demand_release(&demand);
}

TEST(at_the_limit_only_a_lingering_path_gives_way)
{
    struct demand demand = {0};

    for (unsigned i = 0; i < DEMAND_MAX_PATHS; i++)
        assert_true(ask(&demand, i, 5));
    assert_false(ask(&demand, DEMAND_MAX_PATHS, 5));
    assert_true(ask(&demand, DEMAND_MAX_PATHS, 6));
    assert_int_equal(review(&demand, 6), 1 + DEMAND_MAX_PATHS);
    demand_release(&demand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_collected_until_a_while_after_it_was_last_asked_for),
        cmocka_unit_test(at_the_limit_only_a_lingering_path_gives_way),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
