#include "provider/query.h"
#include "support/unit.h"

static bool wants(const char *query, uint32_t index)
{
    uint16_t wide[64] = {0};

    for (size_t i = 0; query[i]; i++)
        wide[i] = (uint16_t)query[i];
    return query_wants(wide, index);
}

TEST(global_includes_the_object_and_so_does_no_query_at_all)
{
    assert_true(wants("Global", 5000));
    assert_true(wants("GLOBAL", 5000));
    assert_true(wants("Global Costly", 5000));
    assert_true(wants("", 5000));
    assert_true(query_wants(NULL, 5000));
}

TEST(other_words_do_not)
{
    assert_false(wants("Costly", 5000));
    assert_false(wants("Foreign 5000", 5000));
    assert_false(wants("MetadataGlobal", 5000));
    assert_false(wants("Globally", 5000));
    assert_false(wants("Glob", 5000));
    assert_false(wants("  ", 5000));
}

TEST(an_index_is_a_whole_word_anywhere_in_the_list)
{
    assert_true(wants("5000", 5000));
    assert_true(wants(" 2  5000 238 ", 5000));
    assert_false(wants("500 50000 15000 5002 5000x", 5000));
}

TEST(a_huge_number_does_not_wrap_to_the_index)
{
    assert_false(wants("4294972296", 5000));
    assert_false(wants("18446744073709556616", 5000));
    assert_true(wants("4294967295", UINT32_MAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(global_includes_the_object_and_so_does_no_query_at_all),
        cmocka_unit_test(other_words_do_not),
        cmocka_unit_test(an_index_is_a_whole_word_anywhere_in_the_list),
        cmocka_unit_test(a_huge_number_does_not_wrap_to_the_index),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
