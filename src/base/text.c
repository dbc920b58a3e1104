#include "base/text.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct text text_from(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

char *text_duplicate(struct text text)
{
    char *copy = malloc(text.size + 1);

    if (!copy)
        return NULL;
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

struct text text_keep(char **room, struct text text)
{
    struct text kept = {*room, text.size};

    if (text.size > 0)
        memcpy(*room, text.data, text.size);
    *room += text.size;
    return kept;
}

struct text text_trim(struct text text)
{
    while (text.size > 0 && is_space(text.data[0]))
        text = text_skip(text, 1);
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool text_equal(struct text a, struct text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

int text_compare(struct text a, struct text b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common > 0 && a.data != b.data ? memcmp(a.data, b.data, common) : 0;

    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_from(string));
}

static inline uint32_t next_lower(struct text *text)
{
    uint8_t byte = (uint8_t)text->data[0];

    if (byte >= 0x80) {
        struct text rest = *text; /* a copy, so that the caller's can stay in registers */
        uint32_t character = utf8_lower(utf8_next(&rest));

        *text = rest;
        return character;
    }
    *text = (struct text){text->data + 1, text->size - 1};
    return byte >= 'A' && byte <= 'Z' ? byte | 0x20U : byte;
}

/* Takes one character from each, and says whether they are the same letter. */
static inline bool next_alike(struct text *a, struct text *b)
{
    return next_lower(a) == next_lower(b);
}

bool text_alike(struct text a, struct text b)
{
    while (a.size > 0 && b.size > 0) {
        if (!next_alike(&a, &b))
            return false;
    }
    return a.size == b.size;
}

bool text_matches(struct text text, struct text pattern)
{
    /* Only the latest star ever needs to give back characters, so there is no recursion. */
    struct text after_star = {0};
    struct text untaken = {0};
    bool has_star = false;

    while (text.size > 0) {
        if (pattern.size > 0 && pattern.data[0] == '*') {
            pattern = text_skip(pattern, 1);
            if (pattern.size == 0)
                return true;
            has_star = true;
            after_star = pattern;
            untaken = text;
        } else if (pattern.size == 0 || !next_alike(&text, &pattern)) {
            if (!has_star)
                return false;
            next_lower(&untaken);
            text = untaken;
            pattern = after_star;
        }
    }
    while (pattern.size > 0 && pattern.data[0] == '*')
        pattern = text_skip(pattern, 1);
    return pattern.size == 0;
}

size_t text_find(struct text text, char byte)
{
    const char *found = text.size > 0 ? memchr(text.data, byte, text.size) : NULL;

    return found ? (size_t)(found - text.data) : text.size;
}

size_t text_find_last(struct text text, char byte)
{
    for (size_t at = text.size; at > 0; at--) {
        if (text.data[at - 1] == byte)
            return at - 1;
    }
    return text.size;
}

bool text_strip_prefix(struct text *text, const char *prefix)
{
    struct text wanted = text_from(prefix);

    if (!text_equal(text_head(*text, wanted.size), wanted))
        return false;
    *text = text_skip(*text, wanted.size);
    return true;
}

bool text_strip_suffix(struct text *text, const char *suffix)
{
    struct text wanted = text_from(suffix);

    if (text->size < wanted.size || !text_equal(text_skip(*text, text->size - wanted.size), wanted))
        return false;
    text->size -= wanted.size;
    return true;
}

bool text_next_part(struct text *rest, char separator, struct text *part)
{
    if (rest->size == 0)
        return false;
    *part = text_head(*rest, text_find(*rest, separator));
    *rest = text_skip(*rest, part->size + 1);
    return true;
}

bool text_next_word(struct text *rest, struct text *word)
{
    size_t start = 0;

    while (start < rest->size && is_space(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !is_space(rest->data[end]))
        end++;
    *word = text_skip(text_head(*rest, end), start);
    *rest = text_skip(*rest, end);
    return word->size > 0;
}

bool text_to_u64(struct text text, uint64_t *value)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');

        if (digit > 9 || (sum >= UINT64_MAX / 10 && sum > (UINT64_MAX - digit) / 10))
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return text.size > 0;
}

bool text_to_i64(struct text text, int64_t *value)
{
    bool is_negative = text_strip_prefix(&text, "-");
    uint64_t magnitude;

    if (!text_to_u64(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + is_negative)
        return false;
    *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return true;
}

bool text_to_number(struct text text, uint64_t *value)
{
    const struct text digits = TEXT_OF("0123456789abcdefABCDEF");
    uint64_t number = 0;

    if (!text_strip_prefix(&text, "0x") && !text_strip_prefix(&text, "0X"))
        return text_to_u64(text, value);
    for (size_t i = 0; i < text.size; i++) {
        size_t digit = text_find(digits, text.data[i]);

        if (digit == digits.size || number >> 60 != 0)
            return false;
        number = number << 4 | (digit < 16 ? digit : digit - 6);
    }
    *value = number;
    return text.size > 0;
}
