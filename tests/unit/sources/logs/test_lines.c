#include "support/scratch.h"

#include "base/charset.h"
#include "sources/logs/lines.h"

/* Each line is followed by `|`, unless it has no end. */
static void check(struct text content, uint32_t code_page, const char *expected)
{
    struct log quiet = {LOG_LEVEL_ERROR};
    struct buffer all = {.limit = 1000};
    struct lines lines;
    struct error err;

    scratch_write("text", content);
    struct input *input = input_open("text", &err);
    assert_non_null(input);
    lines_init(&lines, input, code_page, &quiet);
    for (struct line line; lines_next(&lines, &line);)
        buffer_add_format(&all, "%.*s%s", TEXT_ARGS(line.text), line.has_end ? "|" : "");
    assert_text(buffer_text(&all), expected);
    buffer_release(&all);
    lines_release(&lines);
    input_close(input);
}

TEST(every_line_end_ends_one_line)
{
    check(TEXT_OF(""), 0, "");
    check(TEXT_OF("a\nb\r\nc\r\r\n\nd"), 0, "a|b|c|||d");
    check(TEXT_OF("a\r\n"), 0, "a|");
}

TEST(every_encoding_gives_utf8)
{
    check(TEXT_OF("\357\273\277ä\n\357\273\277b"), 0, "ä|b");
    check(TEXT_OF("\377\376\344\0\r\0\n\0\n\1"), 0, "ä|Ċ");
    check(TEXT_OF("\0a\0\r\0\n\0b\0"), 0, "a|b");
    check(TEXT_OF("\377\376\0\0a\0\0\0\n\0\0\0"), 0, "a|");
    check(TEXT_OF("B\374ro\nBüro"), 0, "Büro|Büro");
    check(TEXT_OF("\317\340\354\377\362\374"), 0, "Память");
    check(TEXT_OF("\320\260"), 1251, "Р°");
    check(TEXT_OF("B\374ro"), CHARSET_UTF8, "B\357\277\275ro");
}

TEST(a_long_look_ahead_is_taken_back)
{
    enum { COUNT = 50000 };
    struct buffer content = {.limit = 1 << 20};
    struct lines lines;
    struct line line;
    struct error err;

    for (int i = 1; i <= COUNT; i++)
        buffer_add_format(&content, "%d\r\n", i);
    scratch_write("text", buffer_text(&content));
    struct input *input = input_open("text", &err);
    lines_init(&lines, input, CHARSET_UTF8, NULL);
    assert_true(lines_next(&lines, &line));
    lines_mark(&lines);
    while (lines_next(&lines, &line))
        continue;
    lines_rewind(&lines);
    for (uint64_t expected = 2, number = 0; expected <= COUNT; expected++) {
        assert_true(lines_next(&lines, &line) && text_to_u64(line.text, &number));
        assert_true(number == expected && line.number == expected);
    }
    assert_false(lines_next(&lines, &line));
    lines_release(&lines);
    input_close(input);
    buffer_release(&content);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(every_line_end_ends_one_line),
        TEST_IN_FOLDER(every_encoding_gives_utf8),
        TEST_IN_FOLDER(a_long_look_ahead_is_taken_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
