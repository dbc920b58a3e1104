#include "rig.h"
#include "sources/windows/portable/registry_provider.h"

#include <string.h>

#define ONE_COUNTER FAKE_COUNTERS({6, COUNTER_VALUE, 8})
#define PLAIN_OBJECT(index)                               \
    {                                                     \
        index, ONE_COUNTER, FAKE_INSTANCES({"", {7}}), -1 \
    }

/* A stand-in, which gives one block whatever it is asked. */
struct registry {
    struct buffer block;
    struct buffer queries; /* each ended by `;` */
    size_t longest_query;
};

bool registry_query(struct registry *registry, const char *query, struct bytes *block,
                    struct error *err)
{
    buffer_add_format(&registry->queries, "%s;", query);
    if (registry->longest_query < strlen(query))
        registry->longest_query = strlen(query);
    *block = fake_bytes(&registry->block);
    return block->size > 0 || error_set(err, "no block");
}

bool registry_read_table(struct registry *registry, enum perf_table table, struct buffer *pairs,
                         struct error *err)
{
    (void)registry, (void)table, (void)pairs;
    return error_set(err, "no tables");
}

struct rig {
    struct registry registry;
    struct perf_names names;
    struct registry_provider provider;
    struct fallback fallback;
    struct routes routes;
    struct reading *reading;
    uint64_t now_ms;
};

static void open_rig(struct rig *rig, const char *names, const char *paths,
                     const struct fake_object *objects)
{
    *rig = (struct rig){
        .registry = {{.limit = 1 << 20}, {.limit = 1 << 20}},
        .provider = {&rig->registry, &rig->names},
        .fallback = {{{registry_provider_read, &rig->provider}}, PROVIDER_REGISTRY},
        .reading = rig_reading(paths),
    };
    rig_load(&rig->names, PERF_TABLE_NAMES, names);
    rig->provider.decoder = perf_decoder_new(&rig->names, (struct perf_labeller){0});
    fake_block_add(&rig->registry.block, fake_block_at(0, objects));
    routes_plan(&rig->routes, reading_question(rig->reading).selection, &rig->names,
                (const struct schema *const[]){NULL});
}

static void close_rig(struct rig *rig)
{
    reading_free(rig->reading);
    routes_release(&rig->routes);
    perf_decoder_free(rig->provider.decoder);
    registry_provider_release(&rig->provider);
    perf_names_release(&rig->names);
    buffer_release(&rig->registry.block);
    buffer_release(&rig->registry.queries);
}

/* Gives the queries of one read. Nothing is tried again until a test moves the clock. */
static const char *read_due(struct rig *rig, uint32_t due)
{
    struct error err;

    buffer_truncate(&rig->registry.queries, 0);
    rig_begin_again(rig->reading, due);
    assert_true(fallback_read(&rig->fallback, &rig->routes, rig->reading, rig->now_ms, &err));
    return buffer_string(&rig->registry.queries);
}

static size_t count_problems(const struct rig *rig)
{
    size_t count = 0;

    while (reading_next_problem(rig->reading, &count))
        continue;
    return count;
}

TEST(just_the_objects_that_are_due_are_asked_for)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\Memory\\*|slow \\System\\*",
             FAKE_OBJECTS(PLAIN_OBJECT(2), PLAIN_OBJECT(4), PLAIN_OBJECT(238)));
    assert_string_equal(read_due(&rig, 3), "4 2;");
    assert_string_equal(read_due(&rig, 1), "4;");
    assert_string_equal(read_due(&rig, 3), "4 2;");
    close_rig(&rig);
}

TEST(indexes_that_are_no_objects_are_dropped)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES "|200|Processor", "\\Proc*\\*", FAKE_OBJECTS(PLAIN_OBJECT(238)));
    assert_string_equal(read_due(&rig, 1), "200 238 248;");
    assert_string_equal(read_due(&rig, 1), "238;");
    close_rig(&rig);
}

TEST(two_objects_of_one_name_are_both_asked_for)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES "|3000|Memory", "\\Memory\\*",
             FAKE_OBJECTS(PLAIN_OBJECT(4), PLAIN_OBJECT(3000)));
    read_due(&rig, 1);
    assert_string_equal(read_due(&rig, 1), "4 3000;");
    close_rig(&rig);
}

TEST(an_object_is_spared_at_the_intervals_that_want_none_of_its_counters)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\Memory\\Nothing|slow \\Memory\\*",
             FAKE_OBJECTS(PLAIN_OBJECT(4)));
    assert_string_equal(read_due(&rig, 1), "4;");
    assert_string_equal(read_due(&rig, 1), "");
    assert_string_equal(read_due(&rig, 3), "4;");
    close_rig(&rig);
}

TEST(an_object_with_no_instance_just_now_counts_as_there)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\Processor\\*", FAKE_OBJECTS({238, ONE_COUNTER}));
    read_due(&rig, 1);
    assert_string_equal(read_due(&rig, 1), "238;");
    close_rig(&rig);
}

TEST(a_listing_finds_what_is_asked_for_from_then_on)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\*\\*|not \\System\\*|\\Processor\\*",
             FAKE_OBJECTS(PLAIN_OBJECT(2), PLAIN_OBJECT(4), PLAIN_OBJECT(9000)));
    assert_string_equal(read_due(&rig, 1), "Global;238;");
    assert_string_equal(read_due(&rig, 1), "4 9000;");
    close_rig(&rig);
}

TEST(a_query_that_would_be_too_long_is_split)
{
    struct buffer names = {.limit = 1 << 20};
    struct rig rig;

    buffer_add_string(&names, SOUND_NAMES);
    for (unsigned index = 10000; index < 14000; index++)
        buffer_add_format(&names, "|%u|Web %u", index, index);
    open_rig(&rig, buffer_string(&names), "\\Web *\\*", FAKE_OBJECTS(PLAIN_OBJECT(4)));
    assert_int_equal(strlen(read_due(&rig, 1)), 4000 * strlen("10000 "));
    assert_in_range(rig.registry.longest_query, 16000, 16383);
    buffer_release(&names);
    close_rig(&rig);
}

TEST(damage_is_one_problem_between_tries_too_until_the_object_comes_whole)
{
    enum { COUNTER_COUNT_AT = 32 };
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\Memory\\*|\\System\\*",
             FAKE_OBJECTS(PLAIN_OBJECT(4), PLAIN_OBJECT(2)));
    size_t at = bytes_load_u32(fake_bytes(&rig.registry.block).data + 24, false) + COUNTER_COUNT_AT;
    fake_poke(&rig.registry.block, at, 1 << 30);
    assert_string_equal(read_due(&rig, 1), "4 2;");
    assert_int_equal(count_problems(&rig), 1);
    assert_string_equal(read_due(&rig, 0), "");
    assert_int_equal(count_problems(&rig), 1);

    fake_poke(&rig.registry.block, at, 1);
    read_due(&rig, 1);
    assert_int_equal(count_problems(&rig), 0);
    close_rig(&rig);
}

TEST(what_is_no_block_is_an_error)
{
    struct rig rig;
    struct error err;

    open_rig(&rig, SOUND_NAMES, "\\Memory\\*", FAKE_OBJECTS(PLAIN_OBJECT(4)));
    fake_poke(&rig.registry.block, 0, 0);
    assert_false(fallback_read(&rig.fallback, &rig.routes, rig.reading, 0, &err));
    close_rig(&rig);
}

TEST(a_spared_object_is_read_again_once_it_has_what_a_path_names)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\Memory(app)\\*", FAKE_OBJECTS(PLAIN_OBJECT(4)));
    assert_string_equal(read_due(&rig, 1), "4;");
    rig.now_ms += FALLBACK_LONG_PAUSE_MS - 1;
    assert_string_equal(read_due(&rig, 1), "");
    rig.now_ms++;
    assert_string_equal(read_due(&rig, 1), "4;");
    assert_string_equal(read_due(&rig, 1), "");

    buffer_truncate(&rig.registry.block, 0);
    fake_block_add(&rig.registry.block,
                   fake_block_at(1, FAKE_OBJECTS({4, ONE_COUNTER, FAKE_INSTANCES({"app", {7}})})));
    rig.now_ms += FALLBACK_LONG_PAUSE_MS;
    assert_string_equal(read_due(&rig, 1), "4;");
    assert_string_equal(read_due(&rig, 1), "4;");
    assert_non_null(reading_next_frame(rig.reading, &(size_t){0}));
    close_rig(&rig);
}

TEST(a_spared_object_that_no_path_names_waits_for_the_next_listing)
{
    struct rig rig;

    open_rig(&rig, SOUND_NAMES, "\\*\\Nothing", FAKE_OBJECTS(PLAIN_OBJECT(4)));
    assert_string_equal(read_due(&rig, 1), "Global;");
    rig.now_ms = FALLBACK_LISTING_PAUSE_MS - 1;
    assert_string_equal(read_due(&rig, 1), "");
    close_rig(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(just_the_objects_that_are_due_are_asked_for),
        cmocka_unit_test(indexes_that_are_no_objects_are_dropped),
        cmocka_unit_test(two_objects_of_one_name_are_both_asked_for),
        cmocka_unit_test(an_object_is_spared_at_the_intervals_that_want_none_of_its_counters),
        cmocka_unit_test(an_object_with_no_instance_just_now_counts_as_there),
        cmocka_unit_test(a_listing_finds_what_is_asked_for_from_then_on),
        cmocka_unit_test(a_query_that_would_be_too_long_is_split),
        cmocka_unit_test(damage_is_one_problem_between_tries_too_until_the_object_comes_whole),
        cmocka_unit_test(what_is_no_block_is_an_error),
        cmocka_unit_test(a_spared_object_is_read_again_once_it_has_what_a_path_names),
        cmocka_unit_test(a_spared_object_that_no_path_names_waits_for_the_next_listing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
