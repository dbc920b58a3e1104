/* Encodings of text by Windows' numbers for them, which are called code pages. */
#pragma once
#include "base/text.h"

enum {
    CHARSET_UTF16_LE = 1200,
    CHARSET_UTF16_BE = 1201,
    CHARSET_WESTERN = 1252,
    CHARSET_UTF32_LE = 12000,
    CHARSET_UTF32_BE = 12001,
    CHARSET_UTF8 = 65001,
};

#define CHARSET_FORMS "utf-8, utf-16, shift_jis, or a code page such as 1251 or windows-1251"

/* One of CHARSET_FORMS, or another usual name, in any letter case. */
bool charset_parse(struct text name, uint32_t *code_page);
/* The likeliest code page for words that are no UTF-8: Western or Central European, Cyrillic,
 * Japanese, Chinese or Korean. */
uint32_t charset_guess(struct text bytes);
