#include "base/charset.h"

#include "base/compiler.h"
#include "base/utf8.h"

enum { ISO_8859 = 28590, MAX_CODE_PAGE = 65535 };

/* In lower case, and without punctuation. */
static const struct {
    const char *name;
    uint32_t code_page;
} names[] = {
    {"utf8", CHARSET_UTF8},
    {"ascii", CHARSET_UTF8},
    {"utf16", CHARSET_UTF16_LE},
    {"utf16le", CHARSET_UTF16_LE},
    {"unicode", CHARSET_UTF16_LE},
    {"utf16be", CHARSET_UTF16_BE},
    {"utf32", CHARSET_UTF32_LE},
    {"utf32le", CHARSET_UTF32_LE},
    {"utf32be", CHARSET_UTF32_BE},
    {"latin1", CHARSET_WESTERN},
    {"latin2", ISO_8859 + 2},
    {"shiftjis", 932},
    {"sjis", 932},
    {"gbk", 936},
    {"gb2312", 936},
    {"gb18030", 54936},
    {"euckr", 949},
    {"big5", 950},
};

bool charset_parse(struct text name, uint32_t *code_page)
{
    char letters[32];
    struct text plain = {letters, 0};
    uint64_t number;

    for (size_t i = 0; i < name.size && plain.size < sizeof letters; i++) {
        if (name.data[i] != '-' && name.data[i] != '_')
            letters[plain.size++] = (char)utf8_lower((uint8_t)name.data[i]);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_is(plain, names[i].name)) {
            *code_page = names[i].code_page;
            return true;
        }
    }

    uint32_t first = text_strip_prefix(&plain, "iso8859") ? ISO_8859 : 0;
    if (!text_strip_prefix(&plain, "windows") && !text_strip_prefix(&plain, "ibm"))
        text_strip_prefix(&plain, "cp");
    if (!text_to_u64(plain, &number) || number == 0 || number > MAX_CODE_PAGE - first)
        return false;
    *code_page = first + (uint32_t)number;
    return true;
}

/* What the bytes past ASCII look like. */
struct census {
    size_t bytes;
    size_t runs;
    size_t long_runs;   /* whole words, where an accent would be one or two */
    size_t odd_runs;    /* which pairs of such bytes cannot make */
    size_t low;         /* below 0xA0, where Shift JIS starts its pairs */
    size_t letters;     /* from 0xC0, where the Cyrillic ones are */
    size_t small;       /* from 0xE0 */
    size_t past_hangul; /* pairs that start after the last Korean syllable */
    size_t slavic;      /* letters in Central Europe, and in the West signs that no word has */
};

static void count_run(struct census *census, struct text run, bool follows_letter)
{
    const struct text slavic = TEXT_OF("\x8F\x9D\x9F\xB3\xB9\xBE\xBF");

    census->bytes += run.size;
    census->runs++;
    census->long_runs += run.size > 3;
    census->odd_runs += run.size % 2;
    for (size_t i = 0; i < run.size; i++) {
        uint8_t byte = (uint8_t)run.data[i];

        census->low += byte < 0xA0;
        census->letters += byte >= 0xC0;
        census->small += byte >= 0xE0;
        census->past_hangul += i % 2 == 0 && byte > 0xC8;
        census->slavic += follows_letter && text_find(slavic, run.data[i]) < slavic.size;
        census->slavic += i > 0 && byte == 0xE6; /* a Polish ć after an accent; an æ never is */
    }
}

uint32_t charset_guess(struct text bytes)
{
    struct census census = {0};

    for (size_t start = 0, end = 0; start < bytes.size; start = ++end) {
        while (end < bytes.size && (uint8_t)bytes.data[end] >= 0x80)
            end++;
        if (end > start)
            count_run(&census, (struct text){bytes.data + start, end - start},
                      start > 0 && utf8_is_ascii_alphanumeric((uint8_t)bytes.data[start - 1]));
    }
    if (census.low * 5 > census.bytes * 2 && census.bytes * 3 > census.runs * 4)
        return 932;
    if (census.long_runs * 8 <= census.runs)
        return census.slavic > 0 ? 1250 : CHARSET_WESTERN;
    if (census.letters * 20 > census.bytes * 19 && census.small * 2 > census.bytes)
        return 1251;
    if (census.odd_runs * 8 > census.runs)
        return 950;
    return census.past_hangul == 0 ? 949 : 936;
}
