#include "support/unit.h"

#include "base/utf8.h"

TEST(every_character_makes_the_round_trip)
{
    for (uint32_t character = 0; character <= 0x10FFFF; character++) {
        char bytes[UTF8_MAX_SIZE];
        struct text text = {bytes, utf8_store(character, bytes)};
        bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;

        assert_int_equal(utf8_next(&text), is_surrogate ? UTF8_REPLACEMENT : character);
        assert_int_equal(text.size, 0);
    }
}

TEST(a_bad_byte_is_taken_alone)
{
    static const char *const bad[] = {"\x80",         "\xC0\x8A",         "\xE2\x82",
                                      "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xC3\n"};

    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct text text = text_from(bad[i]);

        assert_int_equal(utf8_next(&text), UTF8_REPLACEMENT);
        assert_ptr_equal(text.data, bad[i] + 1);
    }
}

TEST(white_space_and_ascii_letters_are_those_of_unicode)
{
    size_t spaces = 0;
    size_t alphanumerics = 0;

    for (uint32_t character = 0; character <= 0x10FFFF; character++) {
        spaces += utf8_is_space(character);
        alphanumerics += utf8_is_ascii_alphanumeric(character);
    }
    assert_int_equal(spaces, 25);
    assert_int_equal(alphanumerics, 26 + 26 + 10);
    assert_true(utf8_is_space(0x00A0) && utf8_is_space(0x3000) && !utf8_is_space(0x200B));
}

TEST(width_is_in_columns)
{
    assert_int_equal(utf8_width(TEXT_OF("büro")), 4);
    assert_int_equal(utf8_width(TEXT_OF("メモリ")), 6);
    assert_int_equal(utf8_width(TEXT_OF("e\xCC\x81")), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_character_makes_the_round_trip),
        cmocka_unit_test(a_bad_byte_is_taken_alone),
        cmocka_unit_test(white_space_and_ascii_letters_are_those_of_unicode),
        cmocka_unit_test(width_is_in_columns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
