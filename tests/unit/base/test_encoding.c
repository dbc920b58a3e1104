#include "base/encoding.h"

#include "support/unit.h"

static void check(struct text bytes, enum encoding encoding, const char *expected)
{
    struct buffer utf8 = {.limit = 100};

    encoding_add(&utf8, bytes, encoding);
    assert_text(buffer_text(&utf8), expected);
    buffer_release(&utf8);
}

/* `expected` is the text, or else the error. */
static void check_file(struct text bytes, bool is_text, const char *expected)
{
    struct buffer utf8 = {.limit = 16};
    struct error err;

    assert_int_equal(encoding_add_file(&utf8, bytes, &err), is_text);
    assert_string_equal(is_text ? buffer_string(&utf8) : err.message, expected);
    buffer_release(&utf8);
}

TEST(each_encoding_becomes_utf8)
{
    check(TEXT_OF("z\0\xFC\0\x3D\xD8\0\xDE"), ENCODING_UTF16_LE, "zü😀");
    check(TEXT_OF("\0z\0\xFC\xD8\x3D\xDE\0"), ENCODING_UTF16_BE, "zü😀");
    check(TEXT_OF("z\0\0\0\0\xF6\x01\0"), ENCODING_UTF32_LE, "z😀");
    check(TEXT_OF("\0\0\0z\0\x01\xF6\0"), ENCODING_UTF32_BE, "z😀");
    check(TEXT_OF("\x80\x93z\x94\x9F\xFC"), ENCODING_WINDOWS_1252, "€“z”Ÿü");
    check(TEXT_OF("zü"), ENCODING_UTF8, "zü");
}

TEST(what_is_no_character_is_replaced_alone)
{
    check(TEXT_OF("\x3D\xD8z\0"), ENCODING_UTF16_LE, "\uFFFDz");
    check(TEXT_OF("\0\xDEz\0\x3D\xD8"), ENCODING_UTF16_LE, "\uFFFDz\uFFFD");
    check(TEXT_OF("z\0z"), ENCODING_UTF16_LE, "z\uFFFD");
    check(TEXT_OF("\0\0\x11\0z\0\0\0"), ENCODING_UTF32_LE, "\uFFFDz");
    check(TEXT_OF("\xFCz"), ENCODING_UTF8, "\uFFFDz");
}

TEST(a_mark_tells_the_encoding_of_a_file)
{
    check_file(TEXT_OF("\xEF\xBB\xBFz\n\xEF\xBB\xBFy"), true, "z\ny");
    check_file(TEXT_OF("\xFF\xFE\x2D\x4E"), true, "中");
    check_file(TEXT_OF("\xFE\xFF\x4E\x2D"), true, "中");
    check_file(TEXT_OF("\xFF\xFE\0\0z\0\0\0"), true, "z");
    check_file(TEXT_OF("\0\0\xFE\xFF\0\0\0z"), true, "z");
}

TEST(without_a_mark_nuls_tell_it)
{
    check_file(TEXT_OF("x\0\xFC\0z\0"), true, "xüz");
    check_file(TEXT_OF("\0x\0\xFC\0z"), true, "xüz");
    check_file(TEXT_OF("x\0\0\0z\0\0\0"), true, "xz");
    check_file(TEXT_OF("\0\0\0x\0\0\0z"), true, "xz");
    check_file(TEXT_OF(""), true, "");
}

TEST(what_is_not_utf8_is_windows_1252)
{
    check_file(TEXT_OF("\xFC ü \x96 \uFFFD"), true, "ü ü – \uFFFD");
}

TEST(every_line_end_becomes_a_line_feed)
{
    check_file(TEXT_OF("w\r\nx\ry\n\nz\r\n\x1A"), true, "w\nx\ny\n\nz\n");
}

TEST(what_is_not_text_is_refused_by_name)
{
    check_file(TEXT_OF("\177ELF\2\1\1\0"), false, "it is a Linux program, not plain text");
    check_file(TEXT_OF("one\r\ntwo\0three"), false,
               "it is not text: line 2 has the control character 0x00");
    check_file(TEXT_OF("more than sixteen bytes"), false, "as UTF-8 it does not fit in 16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_encoding_becomes_utf8),
        cmocka_unit_test(what_is_no_character_is_replaced_alone),
        cmocka_unit_test(a_mark_tells_the_encoding_of_a_file),
        cmocka_unit_test(without_a_mark_nuls_tell_it),
        cmocka_unit_test(what_is_not_utf8_is_windows_1252),
        cmocka_unit_test(every_line_end_becomes_a_line_feed),
        cmocka_unit_test(what_is_not_text_is_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
