#include "support/unit.h"

static bool matches(const char *text, const char *pattern)
{
    return text_matches(text_from(text), text_from(pattern));
}

TEST(a_star_stands_for_any_run)
{
    assert_true(matches("", "*"));
    assert_true(matches("MSSQL$PROD:Buffer Manager", "mssql$*:buffer*"));
    assert_true(matches("abcabd", "*ab*d"));
    assert_true(matches("a*b", "a**b"));
    assert_false(matches("abc", "*b"));
    assert_false(matches("ab", "ab*c"));
    assert_false(matches("a", ""));
}

TEST(many_stars_do_not_take_exponential_time)
{
    assert_false(matches("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                         "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b"));
}

TEST(letter_case_is_ignored_beyond_ascii)
{
    assert_true(text_alike(TEXT_OF("BÜRO Łódź ПАМЯТЬ"), TEXT_OF("büro łÓDŹ память")));
    assert_false(text_alike(TEXT_OF("a"), TEXT_OF("ab")));
    assert_true(matches("Verfügbare MB", "*Ü*"));
}

TEST(parts_and_words_are_taken_one_by_one)
{
    struct text rest = TEXT_OF(" a\tbc \n,,x");
    struct text line;
    struct text part;

    assert_true(text_next_part(&rest, ',', &line));
    assert_text(text_trim(line), "a\tbc");
    assert_true(text_next_word(&line, &part) && text_is(part, "a"));
    assert_true(text_next_word(&line, &part) && text_is(part, "bc"));
    assert_false(text_next_word(&line, &part));
    assert_true(text_next_part(&rest, ',', &part) && part.size == 0);
    assert_true(text_next_part(&rest, ',', &part) && text_is(part, "x"));
    assert_false(text_next_part(&rest, ',', &part));
}

TEST(numbers_are_read_whole_or_not_at_all)
{
    uint64_t u;
    int64_t i;

    assert_true(text_to_u64(TEXT_OF("18446744073709551615"), &u) && u == UINT64_MAX);
    assert_false(text_to_u64(TEXT_OF("18446744073709551616"), &u));
    assert_false(text_to_u64(TEXT_OF(""), &u));
    assert_false(text_to_u64(TEXT_OF("12x"), &u));
    assert_false(text_to_u64(TEXT_OF("-1"), &u));
    assert_true(text_to_i64(TEXT_OF("-9223372036854775808"), &i) && i == INT64_MIN);
    assert_false(text_to_i64(TEXT_OF("9223372036854775808"), &i));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_star_stands_for_any_run),
        cmocka_unit_test(many_stars_do_not_take_exponential_time),
        cmocka_unit_test(letter_case_is_ignored_beyond_ascii),
        cmocka_unit_test(parts_and_words_are_taken_one_by_one),
        cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
