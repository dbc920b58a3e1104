#include "rig.h"
#include "sources/windows/portable/fallback.h"

enum { SECONDS_AN_HOUR = 3600 };

struct fake_provider {
    enum provider id;
    bool has_object;
    bool is_broken;
    unsigned calls;
    unsigned listings;
};

struct rig {
    struct fake_provider providers[NO_PROVIDER];
    struct fallback fallback;
    struct routes routes;
    struct reading *reading;
    uint64_t now_ms;
    uint32_t due;
};

static bool read_fake(void *context, const struct provider_call *call, struct error *err)
{
    struct fake_provider *provider = context;

    provider->calls++;
    provider->listings += call->wants_listing;
    if (provider->is_broken)
        return error_set(err, "it is broken");
    if (call->routes->all[0].is_asked && provider->has_object)
        call->routes->all[0].answerer = provider->id;
    return true;
}

/* Only the native provider has the one object, at first. */
static void open_rig(struct rig *rig, const char *paths)
{
    static const struct schema memory = {"Memory"};
    const struct perf_names names = {0};

    *rig = (struct rig){.fallback.only = PROVIDER_AUTO, .reading = rig_reading(paths), .due = 1};
    for (enum provider id = 0; id < NO_PROVIDER; id++) {
        rig->providers[id] = (struct fake_provider){id, id == PROVIDER_NATIVE};
        rig->fallback.slots[id] = (struct provider_slot){read_fake, &rig->providers[id]};
    }
    routes_plan(&rig->routes, reading_question(rig->reading).selection, &names,
                (const struct schema *const[]){&memory, NULL});
}

static void close_rig(struct rig *rig)
{
    routes_release(&rig->routes);
    reading_free(rig->reading);
}

/* Reads once a second. Gives the provider that answered the last. */
static enum provider run(struct rig *rig, unsigned seconds)
{
    struct error err;

    for (; seconds > 0; seconds--, rig->now_ms += 1000) {
        rig_begin_again(rig->reading, rig->due);
        assert_true(fallback_read(&rig->fallback, &rig->routes, rig->reading, rig->now_ms, &err));
    }
    return rig->routes.all[0].answerer;
}

static const struct problem *problem_at(const struct rig *rig, size_t position)
{
    return reading_next_problem(rig->reading, &position);
}

TEST(lesser_providers_are_left_alone_while_the_registry_serves)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    rig.providers[PROVIDER_REGISTRY].has_object = true;
    assert_int_equal(run(&rig, 100), PROVIDER_REGISTRY);
    assert_int_equal(rig.providers[PROVIDER_PDH].calls + rig.providers[PROVIDER_NATIVE].calls, 0);
    assert_null(problem_at(&rig, 0));
    close_rig(&rig);
}

TEST(a_new_object_falls_back_within_its_first_read)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    rig.providers[PROVIDER_PDH].has_object = true;
    assert_int_equal(run(&rig, 1), PROVIDER_PDH);
    assert_string_equal(problem_at(&rig, 0)->subject, "object Memory");
    assert_contains(problem_at(&rig, 0)->cause.message, "through PDH");
    close_rig(&rig);
}

TEST(two_misses_are_a_gap_and_the_third_falls_back)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    for (int i = 0; i < 3; i++) {
        rig.providers[PROVIDER_REGISTRY].has_object = true;
        assert_int_equal(run(&rig, 1), PROVIDER_REGISTRY);
        rig.providers[PROVIDER_REGISTRY].has_object = false;
        assert_int_equal(run(&rig, 2), NO_PROVIDER);
    }
    assert_int_equal(run(&rig, 1), PROVIDER_NATIVE);
    close_rig(&rig);
}

TEST(a_better_provider_is_tried_once_a_minute_and_returned_to)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    run(&rig, 120);
    rig.providers[PROVIDER_REGISTRY].calls = 0;
    assert_int_equal(run(&rig, SECONDS_AN_HOUR), PROVIDER_NATIVE);
    assert_int_equal(rig.providers[PROVIDER_REGISTRY].calls, 60);
    rig.providers[PROVIDER_REGISTRY].has_object = true;
    assert_int_equal(run(&rig, 60), PROVIDER_REGISTRY);
    assert_null(problem_at(&rig, 0));
    close_rig(&rig);
}

/* The worst provider for this works whenever it is tried again, and then fails at once. */
static unsigned count_returns(struct rig *rig, unsigned seconds)
{
    unsigned returns = 0;

    for (; seconds > 0; seconds--) {
        rig->providers[PROVIDER_REGISTRY].has_object =
            rig->routes.all[0].provider != PROVIDER_REGISTRY;
        returns += run(rig, 1) == PROVIDER_REGISTRY;
    }
    return returns;
}

TEST(an_object_that_keeps_relapsing_ends_up_changing_once_an_hour)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    assert_in_range(count_returns(&rig, SECONDS_AN_HOUR), 2, 7);
    assert_in_range(count_returns(&rig, 10 * SECONDS_AN_HOUR), 9, 10);
    close_rig(&rig);
}

TEST(an_object_with_no_fallback_is_always_looked_for_soon)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    rig.providers[PROVIDER_NATIVE].has_object = false;
    assert_int_equal(count_returns(&rig, 400), 100);
    close_rig(&rig);
}

TEST(nothing_is_asked_for_what_is_not_due)
{
    struct rig rig;

    open_rig(&rig, "slow \\Memory\\*|\\Other*\\*");
    assert_int_equal(run(&rig, 10), NO_PROVIDER);
    assert_int_equal(rig.providers[PROVIDER_REGISTRY].calls, 0);
    close_rig(&rig);
}

TEST(a_listing_is_made_every_ten_minutes)
{
    struct rig rig;

    open_rig(&rig, "\\*\\*");
    run(&rig, SECONDS_AN_HOUR);
    assert_int_equal(rig.providers[PROVIDER_REGISTRY].listings, 6);
    close_rig(&rig);
}

TEST(a_broken_registry_is_a_problem_between_tries_too)
{
    struct rig rig;

    open_rig(&rig, "\\Memory\\*");
    rig.providers[PROVIDER_REGISTRY].is_broken = true;
    assert_int_equal(run(&rig, 100), PROVIDER_NATIVE);
    assert_string_equal(problem_at(&rig, 1)->cause.message, "it is broken");
    close_rig(&rig);
}

TEST(a_forced_provider_is_the_only_one_and_its_failure_is_the_sources)
{
    struct rig rig;
    struct error err;

    open_rig(&rig, "\\Memory\\*");
    rig.fallback.only = PROVIDER_PDH;
    assert_int_equal(run(&rig, 1), NO_PROVIDER);
    rig.providers[PROVIDER_PDH].is_broken = true;
    assert_false(fallback_read(&rig.fallback, &rig.routes, rig.reading, rig.now_ms, &err));
    assert_string_equal(err.message, "it is broken");
    assert_int_equal(rig.providers[PROVIDER_REGISTRY].calls, 0);
    assert_int_equal(rig.providers[PROVIDER_NATIVE].calls, 0);
    close_rig(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lesser_providers_are_left_alone_while_the_registry_serves),
        cmocka_unit_test(a_new_object_falls_back_within_its_first_read),
        cmocka_unit_test(two_misses_are_a_gap_and_the_third_falls_back),
        cmocka_unit_test(a_better_provider_is_tried_once_a_minute_and_returned_to),
        cmocka_unit_test(an_object_that_keeps_relapsing_ends_up_changing_once_an_hour),
        cmocka_unit_test(an_object_with_no_fallback_is_always_looked_for_soon),
        cmocka_unit_test(nothing_is_asked_for_what_is_not_due),
        cmocka_unit_test(a_listing_is_made_every_ten_minutes),
        cmocka_unit_test(a_broken_registry_is_a_problem_between_tries_too),
        cmocka_unit_test(a_forced_provider_is_the_only_one_and_its_failure_is_the_sources),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
