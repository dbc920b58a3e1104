/* DogStatsD: name:value|g|#key:value,key:value
 *
 * Tags are cleaned as Datadog would clean them, so that two which it would merge are seen to
 * clash here. */
#include "base/utf8.h"
#include "sinks/lines/dotted.h"
#include "sinks/lines/tags.h"

#include <string.h>

enum { MAX_NAME = 200 };

/* Names and tags start with a letter. */
static void start_with_letter(struct buffer *buffer, size_t start)
{
    size_t letter_at = start;

    while (letter_at < buffer->size && strchr("_-./", buffer->data[letter_at]))
        letter_at++;

    size_t size = buffer->size - letter_at;
    bool needs_letter = size == 0 || (uint8_t)buffer->data[letter_at] <= '9';
    if (!buffer_reserve(buffer, 1))
        return;
    memmove(buffer->data + start + needs_letter, buffer->data + letter_at, size);
    if (needs_letter)
        buffer->data[start] = 'n';
    buffer->size = start + needs_letter + size;
}

static bool is_kept(uint32_t character, const char *punctuation)
{
    if (character >= 0x80)
        return !utf8_is_control(character) && !utf8_is_space(character) &&
               character != UTF8_REPLACEMENT;
    return utf8_is_ascii_alphanumeric(character) || strchr(punctuation, (int)character);
}

/* In lower case, with one `_` for each run of other characters, and none at the end. */
static void add_clean(struct buffer *buffer, struct text text, const char *punctuation)
{
    bool owes_underscore = false;

    while (text.size > 0) {
        uint32_t character = utf8_lower(utf8_next(&text));

        if (!is_kept(character, punctuation)) {
            owes_underscore = true;
            continue;
        }
        if (owes_underscore)
            buffer_add_byte(buffer, '_');
        owes_underscore = false;
        buffer_add_character(buffer, character);
    }
}

static void add_key(struct buffer *buffer, struct text key)
{
    size_t start = buffer->size;

    add_clean(buffer, key, "-./");
    start_with_letter(buffer, start);
}

static void add_value(struct buffer *buffer, struct text value)
{
    size_t start = buffer->size;

    add_clean(buffer, value, "-./:");
    /* A tag may not end in a colon, as the instance `C:` would. */
    while (buffer->size > start && strchr(":_", buffer->data[buffer->size - 1]))
        buffer->size--;
    if (buffer->size == start)
        buffer_add_byte(buffer, '-');
}

/* A level of libtacho has both `+/sec` and `-/sec`. */
static void spell_out_minus(struct buffer *name)
{
    struct text stem = buffer_text(name);

    if (!text_strip_suffix(&stem, "_-_sec"))
        return;
    buffer_truncate(name, stem.size);
    buffer_add_string(name, "_minus_sec");
}

static struct line_form encode(struct buffer *text, const struct line_options *options,
                               const struct series *series)
{
    static const char *const reserved_keys[] = {"device", "source", NULL};
    static const struct tag_syntax syntax = {"|#", ",", ':', reserved_keys, add_key, add_value};

    dotted_add(text, series, (struct dotted_rule){NAMES_TACHO, options->prefix, .is_tagged = true});
    spell_out_minus(text);
    for (size_t i = 0; i < text->size; i++) {
        if (text->data[i] == '-')
            text->data[i] = '_';
    }
    start_with_letter(text, 0);
    dotted_shorten(text, 0, MAX_NAME);
    buffer_add_byte(text, ':');

    struct line_form form = {.head_size = text->size};
    buffer_add_string(text, "|g");
    tags_add(text, series, &syntax);
    return form;
}

const struct line_protocol dogstatsd_protocol = {.port = 8125, .encode = encode};
