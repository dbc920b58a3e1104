/* Characters in UTF-8, whatever the locale. */
#pragma once
#include "base/text.h"

#define UTF8_REPLACEMENT UINT32_C(0xFFFD)
#define UTF8_MAX_SIZE 4

/* Takes the first character of a text that is not empty. A byte that starts no valid character is
 * taken alone and gives UTF8_REPLACEMENT. */
uint32_t utf8_next(struct text *rest);
bool utf8_is_valid(struct text text);
bool utf8_is_ascii(struct text text);
/* Returns how many bytes it wrote. What is no character is written as UTF8_REPLACEMENT. */
size_t utf8_store(uint32_t character, char out[UTF8_MAX_SIZE]);

/* Knows the Latin, Greek and Cyrillic alphabets: those with letter case in which Windows names its
 * counters. */
uint32_t utf8_lower(uint32_t character);
/* Whether it could end a line or steer a terminal. */
bool utf8_is_control(uint32_t character);
/* Whether it is white space in Unicode. */
bool utf8_is_space(uint32_t character);
bool utf8_is_ascii_alphanumeric(uint32_t character);
/* How many columns of a terminal the text takes. */
size_t utf8_width(struct text text);
