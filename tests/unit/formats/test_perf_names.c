#include "formats/perf_names.h"
#include "support/block_rig.h"

#include <stdlib.h>

static struct error err;

/* Less the last `cut` bytes. */
static bool load(struct perf_names *names, enum perf_table table, const char *strings, size_t cut)
{
    struct buffer pairs = {.limit = 1 << 20};

    fake_table_add(&pairs, strings);

    bool is_whole =
        perf_names_load(names, table, bytes_head(fake_bytes(&pairs), pairs.size - cut), &err);
    buffer_release(&pairs);
    return is_whole;
}

TEST(names_are_found_in_any_order_and_the_first_pair_is_none)
{
    struct perf_names names = {0};

    assert_null(perf_names_name(&names, 2));
    assert_true(load(&names, PERF_TABLE_NAMES, "1|1847|230|Old|2|System|230|Process|8||9|4", 0));
    assert_null(perf_names_name(&names, 1));
    assert_string_equal(perf_names_name(&names, 2), "System");
    assert_string_equal(perf_names_name(&names, 230), "Process");
    assert_null(perf_names_name(&names, 8));
    assert_string_equal(perf_names_name(&names, 9), "4");
    assert_null(perf_names_name(&names, 231));
    assert_true(load(&names, PERF_TABLE_NAMES, "4|Memory", 0));
    assert_null(perf_names_name(&names, 2));
    perf_names_release(&names);
}

TEST(the_local_language_stands_in_for_missing_english)
{
    struct perf_names names = {0};

    load(&names, PERF_TABLE_NAMES, "2|System", 0);
    load(&names, PERF_TABLE_LOCAL_NAMES, "2|Система|4|Память", 0);
    load(&names, PERF_TABLE_HELP, "3|All of it.", 0);
    load(&names, PERF_TABLE_LOCAL_HELP, "3|Всё.|5|ОЗУ.", 0);
    assert_string_equal(perf_names_name(&names, 2), "System");
    assert_string_equal(perf_names_name(&names, 4), "Память");
    assert_string_equal(perf_names_help(&names, 3), "All of it.");
    assert_string_equal(perf_names_help(&names, 5), "ОЗУ.");
    perf_names_release(&names);
}

TEST(a_name_gives_all_its_indexes_in_both_languages)
{
    static const struct {
        const char *pattern;
        uint32_t indexes[4];
    } cases[] = {
        {"process", {230, 5000}}, {"ПРОЦЕСС", {230}}, {"Process*", {230, 238, 5000}}, {"x"}};
    struct perf_names names = {0};

    load(&names, PERF_TABLE_NAMES, "230|Process|238|Processor|5000|Process", 0);
    load(&names, PERF_TABLE_LOCAL_NAMES, "230|Процесс", 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t position = 0;
        size_t count = 0;
        uint32_t index;

        while (perf_names_next_index(&names, text_from(cases[i].pattern), &position, &index))
            assert_int_equal(index, cases[i].indexes[count++]);
        assert_int_equal(cases[i].indexes[count], 0);
    }
    perf_names_release(&names);
}

TEST(a_damaged_table_keeps_its_whole_pairs)
{
    struct perf_names names = {0};

    assert_false(load(&names, PERF_TABLE_NAMES, "2|A|stray|4294967300|B|4|C", 0));
    assert_string_equal(err.message, "the text at byte 8 has no index");
    assert_string_equal(perf_names_name(&names, 4), "C");
    assert_false(load(&names, PERF_TABLE_NAMES, "2|A|4|Memory", 7));
    assert_string_equal(err.message, "it is cut short at byte 8");
    assert_string_equal(perf_names_name(&names, 2), "A");
    assert_null(perf_names_name(&names, 4));
    perf_names_release(&names);
}

TEST(any_cut_or_corruption_is_read_within_bounds)
{
    struct buffer pairs = {.limit = 4096};
    struct perf_names names = {0};

    fake_table_add(&pairs, "1|1847|2|System|4|Memory|6|% Processor Time|8|Zeit 𝄞|10|Reads/sec");
    for (uint64_t seed = 0; seed < 5000; seed++) {
        bool is_cut = seed <= pairs.size;
        struct bytes bytes = bytes_head(fake_bytes(&pairs), (size_t)seed);
        uint8_t *copy = block_rig_copy(bytes);

        if (!is_cut)
            block_rig_corrupt(copy, bytes.size, seed);
        perf_names_load(&names, PERF_TABLE_NAMES, (struct bytes){copy, bytes.size}, &err);
        free(copy);

        const char *name = perf_names_name(&names, 4);
        if (is_cut)
            assert_text(text_from(name), bytes.size >= 50 ? "Memory" : "");
        assert_in_range(text_from(name).size, 0, 2 * bytes.size);
    }
    perf_names_release(&names);
    buffer_release(&pairs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_found_in_any_order_and_the_first_pair_is_none),
        cmocka_unit_test(the_local_language_stands_in_for_missing_english),
        cmocka_unit_test(a_name_gives_all_its_indexes_in_both_languages),
        cmocka_unit_test(a_damaged_table_keeps_its_whole_pairs),
        cmocka_unit_test(any_cut_or_corruption_is_read_within_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
