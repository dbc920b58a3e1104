#include "rig.h"
#include "sources/windows/portable/names.h"

TEST(a_table_without_the_core_objects_in_english_is_not_sound)
{
    struct perf_names names = {0};

    assert_false(names_are_sound(&names));
    rig_load(&names, PERF_TABLE_NAMES, "2|System|238|Prozessor");
    assert_false(names_are_sound(&names));
    rig_load(&names, PERF_TABLE_NAMES, SOUND_NAMES);
    assert_true(names_are_sound(&names));
    perf_names_release(&names);
}

TEST(a_counters_index_is_the_one_that_belongs_to_its_object)
{
    struct perf_names names = {0};

    rig_load(&names, PERF_TABLE_NAMES, "6|Time|1850|Time|3002|Duration|3004|Zeit|3006|Only");
    rig_load(&names, PERF_TABLE_LOCAL_NAMES, "6|Zeit|1850|Zeit|3002|Zeit|3004|Anders");
    assert_int_equal(names_find_local(&names, "Zeit", 238), 6);
    assert_int_equal(names_find_local(&names, "Zeit", 1848), 1850);
    assert_int_equal(names_find_local(&names, "Zeit", 3000), 3002);
    assert_int_equal(names_find_local(&names, "Zeit", 3002), 6);
    assert_int_equal(names_find_local(&names, "Only", 3000), 3006);
    assert_int_equal(names_find_local(&names, "Z*", 3000), 0);
    perf_names_release(&names);
}

TEST(only_a_name_that_is_near_one_in_the_table_gets_a_hint)
{
    struct reading *reading = rig_reading("\\Memroy\\Pages|\\System\\*|\\Echo Server\\*");
    struct perf_schemas schemas = {0};
    struct perf_names names = {0};
    size_t position = 0;

    rig_load(&names, PERF_TABLE_NAMES, SOUND_NAMES);
    names_offer_hints(&names, &schemas, reading);
    assert_string_equal(reading_next_schema(reading, &position)->name, "Memory");
    assert_null(reading_next_schema(reading, &position));
    reading_free(reading);
    perf_schemas_release(&schemas);
    perf_names_release(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_without_the_core_objects_in_english_is_not_sound),
        cmocka_unit_test(a_counters_index_is_the_one_that_belongs_to_its_object),
        cmocka_unit_test(only_a_name_that_is_near_one_in_the_table_gets_a_hint),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
