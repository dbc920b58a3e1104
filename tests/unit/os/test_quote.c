#include "os/quote.h"
#include "support/unit.h"

TEST(on_windows_only_backslashes_before_a_quote_are_doubled)
{
    static const char *const cases[][2] = {
        {"", "\"\""},
        {"C:\\a b\\\\c", "\"C:\\a b\\\\c\""},
        {"C:\\a\\", "\"C:\\a\\\\\""},
        {"a\"b", "\"a\\\"b\""},
        {"a\\\"\"%b%", "\"a\\\\\\\"\\\"%b%\""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer line = {.limit = 100};

        quote_add_windows(&line, text_from(cases[i][0]));
        assert_text(buffer_text(&line), cases[i][1]);
        buffer_release(&line);
    }
}

TEST(for_systemd_specifiers_are_escaped_and_some_names_refused)
{
    struct buffer line = {.limit = 100};

    assert_true(quote_add_systemd(&line, TEXT_OF("/a b/%n/$c/\xC3\xA9")));
    assert_text(buffer_text(&line), "\"/a b/%%n/$c/\xC3\xA9\"");
    assert_false(quote_add_systemd(&line, TEXT_OF("/a\nUser=root")));
    assert_false(quote_add_systemd(&line, TEXT_OF("/a\"b")));
    assert_false(quote_add_systemd(&line, TEXT_OF("/a\\b")));
    buffer_release(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_windows_only_backslashes_before_a_quote_are_doubled),
        cmocka_unit_test(for_systemd_specifiers_are_escaped_and_some_names_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
