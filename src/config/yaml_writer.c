#include "config/yaml_writer.h"

#include "base/quantity.h"
#include "base/utf8.h"

enum { INDENT = 2 };

static bool is_writable(struct text text)
{
    while (text.size > 0) {
        size_t before = text.size;
        uint32_t character = utf8_next(&text);
        bool is_stray_byte = character == UTF8_REPLACEMENT && before - text.size == 1;

        if (is_stray_byte || utf8_is_control(character) || character == 0xFFFE ||
            character == 0xFFFF)
            return false;
    }
    return true;
}

/* Only values have their variables replaced, so only they need ${ escaped. */
static void add_quoted(struct buffer *out, struct text text, bool is_value)
{
    buffer_add_byte(out, '\'');
    while (text.size > 0) {
        if (is_value && text_strip_prefix(&text, "${")) {
            buffer_add_string(out, "$${");
        } else if (text_strip_prefix(&text, "'")) {
            buffer_add_string(out, "''");
        } else {
            buffer_add_byte(out, text.data[0]);
            text = text_skip(text, 1);
        }
    }
    buffer_add_byte(out, '\'');
}

static void add_key(struct buffer *out, struct text key)
{
    bool is_word = key.size > 0;

    for (size_t i = 0; i < key.size; i++)
        is_word &= key.data[i] == '_' || utf8_is_ascii_alphanumeric((unsigned char)key.data[i]);
    if (is_word)
        buffer_add(out, key);
    else
        add_quoted(out, key, false);
    buffer_add_byte(out, ':');
}

static bool add_parts(struct buffer *out, const struct setting *group, int indent,
                      bool is_after_dash, struct error *err);

/* Adds what follows a key's colon or an item's dash. */
static bool add_value(struct buffer *out, const struct setting *value, int indent,
                      bool is_after_dash, struct error *err)
{
    if (!is_writable(text_from(value->key)) || !is_writable(text_from(value->text)))
        return error_set(err, "%s: '%.80s' holds a control character, or bytes that are not UTF-8",
                         value->key, value->text);
    if (value->first) {
        buffer_add_byte(out, is_after_dash ? ' ' : '\n');
        return add_parts(out, value, indent + INDENT, is_after_dash, err);
    }
    buffer_add_byte(out, ' ');
    if (value->kind == SETTING_TEXT)
        add_quoted(out, text_from(value->text), true);
    else
        buffer_add_string(out, value->kind == SETTING_LIST ? "[]" : "{}");
    buffer_add_byte(out, '\n');
    return true;
}

static bool add_parts(struct buffer *out, const struct setting *group, int indent,
                      bool is_after_dash, struct error *err)
{
    for (const struct setting *part = group->first; part; part = part->next) {
        if (part != group->first || !is_after_dash)
            buffer_add_format(out, "%*s", indent, "");
        if (group->kind == SETTING_LIST)
            buffer_add_byte(out, '-');
        else
            add_key(out, text_from(part->key));
        if (!add_value(out, part, indent, group->kind == SETTING_LIST, err))
            return false;
    }
    return true;
}

bool yaml_writer_add(struct buffer *out, const struct setting *map, struct error *err)
{
    return add_parts(out, map, 0, false, err) &&
           (!out->failed || error_set(err, "the settings are larger than the limit of %s",
                                      quantity_size(out->limit).string));
}
