#include "support/unit.h"

#include "base/buffer.h"

TEST(past_its_limit_it_fails_until_it_is_cut_back)
{
    struct buffer buffer = {.limit = 6};

    buffer_add_format(&buffer, "%d", 12345);
    buffer_add_string(&buffer, "67");
    buffer_add_byte(&buffer, '8');
    assert_true(buffer.failed);
    assert_string_equal(buffer_string(&buffer), "12345");
    buffer_truncate(&buffer, 4);
    buffer_add_string(&buffer, "ab");
    assert_false(buffer.failed);
    assert_string_equal(buffer_string(&buffer), "1234ab");
    buffer_release(&buffer);
}

TEST(printable_text_is_one_valid_line)
{
    struct buffer buffer = {.limit = 100};

    buffer_add_printable(&buffer, TEXT_OF("a\n\x1B[\xC2\x9B\xE2\x80\xA8\xFFü"), '_');
    assert_text(buffer_text(&buffer), "a__[_"
                                      "_\xEF\xBF\xBDü");
    buffer_release(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(past_its_limit_it_fails_until_it_is_cut_back),
        cmocka_unit_test(printable_text_is_one_valid_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
