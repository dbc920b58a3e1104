#include "sources/linux/roster.h"
#include "support/unit.h"

static int *take(struct roster *roster, const char *name)
{
    return roster_take(roster, text_from(name));
}

TEST(remembers_only_what_is_still_listed)
{
    struct roster roster = {.item_size = sizeof(int)};
    struct error err;

    *take(&roster, "a") = 1;
    *take(&roster, "b") = 2;
    *take(&roster, "c") = 3;
    assert_true(roster_sweep(&roster, &err));
    assert_int_equal(*take(&roster, "c"), 3);
    assert_true(roster_sweep(&roster, &err));
    assert_int_equal(*take(&roster, "a"), 0);
    assert_int_equal(*take(&roster, "b"), 0);
    assert_int_equal(*take(&roster, "c"), 3);
    roster_release(&roster);
}

TEST(has_a_limit)
{
    struct roster roster = {.item_size = 1};
    struct error err;

    for (uint32_t i = 0; i < ROSTER_MAX_ITEMS; i++)
        assert_non_null(roster_take(&roster, (struct text){(const char *)&i, sizeof i}));
    assert_null(take(&roster, "one more"));
    assert_false(roster_sweep(&roster, &err));
    assert_contains(err.message, "limit of 65536");
    assert_true(roster_sweep(&roster, &err));
    assert_non_null(take(&roster, "one more"));
    roster_release(&roster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remembers_only_what_is_still_listed),
        cmocka_unit_test(has_a_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
