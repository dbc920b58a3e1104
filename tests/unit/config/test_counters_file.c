#include "config/counters_file.h"

#include "support/unit.h"

static void check_next(struct counters_file *file, unsigned line, const char *expected)
{
    struct text path;

    assert_true(counters_file_next(file, &path));
    assert_text(path, expected);
    assert_int_equal(file->line, line);
}

TEST(comments_and_blank_lines_are_skipped_but_counted)
{
    struct counters_file file = {TEXT_OF("# a\n\n \t# b\n\\A\\# of b #c\n \n\\C\\d\n#")};
    struct text path;

    check_next(&file, 4, "\\A\\# of b #c");
    check_next(&file, 6, "\\C\\d");
    assert_false(counters_file_next(&file, &path));
}

TEST(space_and_a_pair_of_quotes_are_no_part_of_a_path)
{
    struct counters_file file = {TEXT_OF("\u00A0 \\A\\b\t\u00A0\n \"\\A\\b\" \n\"\\A\\b\n\"")};

    check_next(&file, 1, "\\A\\b");
    check_next(&file, 2, "\\A\\b");
    check_next(&file, 3, "\"\\A\\b");
    check_next(&file, 4, "\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_blank_lines_are_skipped_but_counted),
        cmocka_unit_test(space_and_a_pair_of_quotes_are_no_part_of_a_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
