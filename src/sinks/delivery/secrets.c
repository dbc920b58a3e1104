#include "sinks/delivery/secrets.h"

#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

enum { TELLING_BYTES = 6 };

void secrets_add(struct buffer *secrets, struct text secret)
{
    buffer_add(secrets, secret);
    buffer_add_byte(secrets, '\0');
}

/* How a byte may be written: before two hex digits, if at all. One text keeps to one way. */
static const char *const escapes[] = {"", "%", "\\u00"};

/* Takes the byte from the start of the text, if it is there as it is or escaped. */
static bool take_byte(struct text *text, char byte, const char *escape)
{
    bool is_escaped = text->size > 1 && escape[0] != '\0' && text->data[0] == escape[0];
    char code[8];

    if (is_escaped) {
        snprintf(code, sizeof code, "%s%02x", escape, (uint8_t)byte);
        if (text_alike(text_head(*text, strlen(code)), text_from(code))) {
            *text = text_skip(*text, strlen(code));
            return true;
        }
    }

    size_t at = is_escaped && escape[0] == '\\';
    if (at == text->size || utf8_lower((uint8_t)text->data[at]) != utf8_lower((uint8_t)byte))
        return false;
    *text = text_skip(*text, at + 1);
    return true;
}

static bool starts_with_word(struct text text)
{
    return text.size > 0 && utf8_is_ascii_alphanumeric((uint8_t)text.data[0]);
}

/* How much of the start of the text gives the secret away. A very short one, such as the 1 of a
 * tenant's number, does so only as a word of its own. */
static size_t telling_size(struct text text, struct text secret, const char *escape,
                           bool is_within_word)
{
    size_t longest = 0;

    for (size_t start = 0; start < secret.size; start++) {
        struct text rest = text;
        size_t count = 0;

        while (start + count < secret.size && take_byte(&rest, secret.data[start + count], escape))
            count++;
        bool is_word = count == secret.size && !is_within_word && !starts_with_word(rest);
        if ((count >= TELLING_BYTES || is_word) && text.size - rest.size > longest)
            longest = text.size - rest.size;
        start += count > TELLING_BYTES ? count : 0;
    }
    return longest;
}

void secrets_quote(struct buffer *line, struct text secrets, struct text foreign, size_t max_size)
{
    size_t hidden_until = 0;
    size_t at = 0;
    bool is_hiding = false;

    foreign = text_trim(foreign);
    while (at < foreign.size && at < max_size) {
        struct text rest = text_skip(foreign, at);
        bool is_within_word = at > 0 && starts_with_word(text_skip(foreign, at - 1));

        for (struct text list = secrets, secret; text_next_part(&list, '\0', &secret);) {
            for (size_t i = 0; i < COUNT_OF(escapes); i++) {
                size_t end = at + telling_size(rest, secret, escapes[i], is_within_word);

                hidden_until = end > hidden_until ? end : hidden_until;
            }
        }

        uint32_t character = utf8_next(&rest);
        if (at >= hidden_until)
            buffer_add_character(line, utf8_is_control(character) ? ' ' : character);
        else if (!is_hiding)
            buffer_add_string(line, "***");
        is_hiding = at < hidden_until;
        at = foreign.size - rest.size;
    }
    if (at < foreign.size)
        buffer_add_string(line, "…");
}
