#include "sinks/delivery/secrets.h"
#include "support/unit.h"

static void assert_quoted(const char *secret, const char *foreign, const char *expected)
{
    struct buffer secrets = {.limit = 100};
    struct buffer line = {.limit = 100};

    secrets_add(&secrets, TEXT_OF(""));
    secrets_add(&secrets, text_from(secret));
    secrets_quote(&line, buffer_text(&secrets), text_from(foreign), 40);
    assert_text(buffer_text(&line), expected);
    buffer_release(&secrets);
    buffer_release(&line);
}

TEST(hides_a_secret_however_it_is_quoted)
{
    assert_quoted("a/b\"c+d=xyz", "bad a/b\"c+d=xyz!", "bad ***!");
    assert_quoted("a/b\"c+d=xyz", "bad A%2Fb%22c%2bd%3Dxyz!", "bad ***!");
    assert_quoted("a/b\"c+d=xyz", "bad a\\/b\\\"c\\u002bd=xyz!", "bad ***!");
    assert_quoted("a\\b%25cdefg", "a\\b%25cdefg a\\\\b%25cdefg", "*** ***");
    assert_quoted("pässwörd", "bad pässwörd!", "bad ***!");
}

TEST(hides_a_part_of_one)
{
    assert_quoted("0123456789abcdef", "key 01234567... or ...abcdef", "key ***... or ...***");
    assert_quoted("0123456789abcdef", "the excerpt is cut short just in here 0123456789abcdef.",
                  "the excerpt is cut short just in here ***…");
}

TEST(hides_a_short_one_only_as_a_word)
{
    assert_quoted("1", "tenant 1 has 401 or 12", "tenant *** has 401 or 12");
}

TEST(gives_one_printable_line)
{
    assert_quoted("secret", " a\r\nb\x1B\xFF\n", "a  b \xEF\xBF\xBD");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hides_a_secret_however_it_is_quoted),
        cmocka_unit_test(hides_a_part_of_one),
        cmocka_unit_test(hides_a_short_one_only_as_a_word),
        cmocka_unit_test(gives_one_printable_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
