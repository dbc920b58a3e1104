#include "rig.h"
#include "sources/windows/portable/routes.h"

static const struct schema processor = {"Processor", .alias.index = 238};
static const struct schema *const builtin[] = {&processor, NULL};

static void plan(struct routes *routes, const char *english, const char *paths)
{
    struct selection *selection = paths_select(paths);
    struct perf_names names = {0};

    rig_load(&names, PERF_TABLE_NAMES, english);
    rig_load(&names, PERF_TABLE_LOCAL_NAMES, "4|Arbeitsspeicher");
    routes_plan(routes, selection, &names, builtin);
    perf_names_release(&names);
    selection_release(selection);
}

/* "Memory=4,3000@1 ": the name, the indexes and the intervals of each that is wanted. */
static void check(const char *english, const char *paths, const char *expected)
{
    struct buffer text = {.limit = 1000};
    struct routes routes = {0};

    plan(&routes, english, paths);
    for (size_t i = 0; i < routes.count; i++) {
        const struct route *route = &routes.all[i];

        buffer_add_format(&text, "%s%s=", i > 0 ? " " : "", route->name);
        for (size_t k = 0; k < route->index_count; k++)
            buffer_add_format(&text, "%s%u", k > 0 ? "," : "", route->indexes[k]);
        buffer_add_format(&text, "@%u", route->intervals);
    }
    assert_text(buffer_text(&text), expected);
    buffer_release(&text);
    routes_release(&routes);
}

TEST(an_object_is_named_in_either_language_or_by_index)
{
    check(SOUND_NAMES, "\\memory\\*", "Memory=4@1");
    check(SOUND_NAMES, "\\Arbeitsspeicher\\*", "Memory=4@1");
    check(SOUND_NAMES, "\\4\\*", "Memory=4@1");
    check(SOUND_NAMES, "\\9000\\*", "9000=9000@1");
}

TEST(a_name_may_have_several_indexes)
{
    check(SOUND_NAMES "|3000|Memory", "\\Memory\\*|\\4\\*", "Memory=4,3000@1");
}

TEST(a_wildcard_takes_every_name_that_it_matches)
{
    check(SOUND_NAMES "|3000|MSSQL$A:Locks|4000|SQLServer:Locks", "\\*SQL*:Locks\\*",
          "MSSQL$A:Locks=3000@1 SQLServer:Locks=4000@1");
}

TEST(intervals_add_up_and_exclusions_ask_for_nothing)
{
    check(SOUND_NAMES, "\\Memory\\a|slow \\Memory\\b|slow \\System\\*|not \\Processor\\*",
          "Memory=4@3 System=2@2");
}

TEST(an_unknown_name_is_tried_only_when_the_table_is_broken)
{
    check(SOUND_NAMES, "\\Echo Server\\*", "");
    check("1|1847", "\\Echo Server\\*|\\Echo*\\*", "Echo Server=@1");
}

TEST(builtin_objects_need_no_table)
{
    check("1|1847", "\\Proc*\\*", "Processor=@1");
    check("1|1847", "\\238\\6", "Processor=238@1");
}

TEST(a_bare_star_waits_for_a_listing)
{
    struct routes routes = {0};

    plan(&routes, SOUND_NAMES, "\\System\\*|slow \\*\\*");
    assert_int_equal(routes.listing_intervals, 2);
    assert_null(routes_find(&routes, TEXT_OF("Memory")));
    assert_int_equal(routes_add_listed(&routes, TEXT_OF("Memory"), 4)->intervals, 2);
    assert_int_equal(routes_add_listed(&routes, TEXT_OF("System"), 2)->intervals, 3);
    routes_release(&routes);
}

TEST(a_new_plan_keeps_the_provider_and_drops_what_is_not_named)
{
    struct routes routes = {0};

    plan(&routes, SOUND_NAMES, "\\Memory\\*|\\System\\*");
    routes.all[0].provider = PROVIDER_PDH;
    plan(&routes, SOUND_NAMES, "\\Memory\\*");
    assert_int_equal(routes_find(&routes, TEXT_OF("Memory"))->provider, PROVIDER_PDH);
    assert_int_equal(routes_find(&routes, TEXT_OF("System"))->intervals, 0);
    routes_release(&routes);
}

TEST(there_is_a_limit)
{
    struct routes routes = {0};

    for (uint32_t i = 0; i <= ROUTES_MAX; i++) {
        struct text name = {(char[]){(char)('0' + i % 10), (char)('0' + i / 10 % 10),
                                     (char)('0' + i / 100 % 10), (char)('0' + i / 1000)},
                            4};

        assert_int_equal(routes_add_listed(&routes, name, i) != NULL, i < ROUTES_MAX);
    }
    routes_release(&routes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_is_named_in_either_language_or_by_index),
        cmocka_unit_test(a_name_may_have_several_indexes),
        cmocka_unit_test(a_wildcard_takes_every_name_that_it_matches),
        cmocka_unit_test(intervals_add_up_and_exclusions_ask_for_nothing),
        cmocka_unit_test(an_unknown_name_is_tried_only_when_the_table_is_broken),
        cmocka_unit_test(builtin_objects_need_no_table),
        cmocka_unit_test(a_bare_star_waits_for_a_listing),
        cmocka_unit_test(a_new_plan_keeps_the_provider_and_drops_what_is_not_named),
        cmocka_unit_test(there_is_a_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
