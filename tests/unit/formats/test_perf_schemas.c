#include "formats/perf_schemas.h"
#include "support/unit.h"

static struct error err;

static const struct schema *intern_one(struct perf_schemas *schemas, struct counter_def counter)
{
    return perf_schemas_intern(schemas, &(struct schema){"Object", NULL, true, &counter, 1}, &err);
}

TEST(only_a_real_change_makes_another_schema)
{
    struct perf_schemas schemas = {0};
    char name[] = "Reads";
    const struct schema *first = intern_one(&schemas, (struct counter_def){name, COUNTER_RATE});
    const struct counter_def others[] = {
        {"Writes", COUNTER_RATE},
        {"Reads", COUNTER_VALUE},
        {"Reads", COUNTER_RATE, .frequency = 1000},
        {"Reads", COUNTER_RATE, .alias = {.index = 4}},
        {"Reads", COUNTER_RATE, .alias = {"Lesen"}},
    };

    name[0] = 'X';
    assert_string_equal(first->counters[0].name, "Reads");
    assert_string_equal(first->counters[0].help, "");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_ptr_not_equal(intern_one(&schemas, others[i]), first);
    assert_ptr_equal(intern_one(&schemas, (struct counter_def){"Reads", COUNTER_RATE, "Help."}),
                     first);
    perf_schemas_release(&schemas);
}

TEST(counters_get_distinct_names_and_the_nameless_their_indexes)
{
    static const char *const given[] = {"A", "A#1", "a", NULL, "A", ""};
    static const char *const expected[] = {"A", "A#1", "a#2", "6", "A#3", "6#1"};
    struct counter_def counters[COUNT_OF(given)];
    struct perf_schemas schemas = {0};

    for (size_t i = 0; i < COUNT_OF(given); i++)
        counters[i] = (struct counter_def){given[i], COUNTER_VALUE, .alias = {.index = 6}};

    const struct schema *schema = perf_schemas_intern(
        &schemas, &(struct schema){NULL, NULL, false, counters, COUNT_OF(given), {.index = 238}},
        &err);
    assert_string_equal(schema->name, "238");
    for (size_t i = 0; i < COUNT_OF(given); i++)
        assert_string_equal(schema->counters[i].name, expected[i]);
    perf_schemas_release(&schemas);
}

TEST(units_are_guessed_from_names)
{
    static const struct {
        struct counter_def counter;
        const char *unit;
    } cases[] = {
        {{"Available MBytes", COUNTER_VALUE}, "MiB"},
        {{"Available KBytes", COUNTER_VALUE}, "KiB"},
        {{"Free Megabytes", COUNTER_VALUE}, "MiB"},
        {{"Working Set - Private", COUNTER_VALUE}, "bytes"},
        {{"Bytes Total/sec", COUNTER_RATE}, "bytes/s"},
        {{"Avg. Disk Bytes/Read", COUNTER_AVERAGE}, "bytes"},
        {{"% Committed Bytes In Use", COUNTER_FRACTION}, "%"},
        {{"% of Maximum Frequency", COUNTER_VALUE}, "%"},
        {{"Lock Wait Time (ms)", COUNTER_RATE}, "ms/s"},
        {{"Latency (ms)", COUNTER_AVERAGE_TIME}, "s"},
        {{"Current Bandwidth", COUNTER_VALUE}, "bits/s"},
        {{"Handle Count", COUNTER_VALUE}, ""},
    };
    struct perf_schemas schemas = {0};

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(schema_unit_name(intern_one(&schemas, cases[i].counter)->counters),
                            cases[i].unit);
    perf_schemas_release(&schemas);
}

TEST(past_the_limit_only_known_schemas_are_given)
{
    struct perf_schemas schemas = {0};
    struct counter_def counter = {"Ticks", COUNTER_BUSY};

    for (; counter.frequency < PERF_SCHEMAS_MAX; counter.frequency++)
        assert_non_null(intern_one(&schemas, counter));
    assert_null(intern_one(&schemas, counter));
    assert_contains(err.message, "limit of 8192 kinds of object");
    counter.frequency = 1;
    assert_non_null(intern_one(&schemas, counter));
    perf_schemas_release(&schemas);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_real_change_makes_another_schema),
        cmocka_unit_test(counters_get_distinct_names_and_the_nameless_their_indexes),
        cmocka_unit_test(units_are_guessed_from_names),
        cmocka_unit_test(past_the_limit_only_known_schemas_are_given),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
