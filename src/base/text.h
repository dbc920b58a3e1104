/* A borrowed run of UTF-8 that need not end in NUL, and what parsers do with one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    const char *data; /* may be NULL when size is 0 */
    size_t size;
};

#define TEXT_OF(literal) ((struct text){"" literal, sizeof(literal) - 1})
/* The arguments for printf's "%.*s". */
#define TEXT_ARGS(text) (int)(text).size, (text).data ? (text).data : ""

/* NULL gives the empty text. */
struct text text_from(const char *string);
/* A copy that ends in NUL, for the caller to free; NULL when out of memory. */
char *text_duplicate(struct text text);
/* Copies the text to where *room points, and moves that past the copy. */
struct text text_keep(char **room, struct text text);

/* Both stop at the end of the text. */
static inline struct text text_head(struct text text, size_t size)
{
    return (struct text){text.data, size < text.size ? size : text.size};
}

static inline struct text text_skip(struct text text, size_t size)
{
    if (size > text.size)
        size = text.size;
    return size == 0 ? text : (struct text){text.data + size, text.size - size};
}

/* Without ASCII white space at either end. */
struct text text_trim(struct text text);

bool text_equal(struct text a, struct text b);
/* By their bytes, as strcmp. */
int text_compare(struct text a, struct text b);
bool text_is(struct text text, const char *string);
/* Equal but for letter case; see utf8_lower. */
bool text_alike(struct text a, struct text b);
/* As text_alike, where `*` in the pattern stands for any run of characters. */
bool text_matches(struct text text, struct text pattern);

/* The position of the first or the last `byte`, or text.size when there is none. */
size_t text_find(struct text text, char byte);
size_t text_find_last(struct text text, char byte);

/* If the text has that beginning or end, these remove it and return true. */
bool text_strip_prefix(struct text *text, const char *prefix);
bool text_strip_suffix(struct text *text, const char *suffix);

/* Moves what precedes the next separator from rest to part, and drops the separator. False once
 * rest is empty. */
bool text_next_part(struct text *rest, char separator, struct text *part);
/* Likewise for words between runs of ASCII white space. */
bool text_next_word(struct text *rest, struct text *word);

/* The whole text as a decimal number. False for anything else, and on overflow. */
bool text_to_u64(struct text text, uint64_t *value);
bool text_to_i64(struct text text, int64_t *value);
/* Likewise, or hexadecimal after `0x`. */
bool text_to_number(struct text text, uint64_t *value);
