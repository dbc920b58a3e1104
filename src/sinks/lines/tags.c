#include "sinks/lines/tags.h"

#include "sinks/lines/dotted.h"

struct writer {
    struct buffer *buffer;
    const struct tag_syntax *syntax;
    const char *separator;
};

static bool is_reserved(const struct tag_syntax *syntax, struct text key)
{
    for (const char *const *reserved = syntax->reserved_keys; *reserved; reserved++) {
        if (text_is(key, *reserved))
            return true;
    }
    return text_is(key, "host") || text_is(key, "instance");
}

static void add_tag(struct writer *self, struct text key, struct text value, bool is_label)
{
    struct buffer *buffer = self->buffer;

    if (value.size == 0)
        return;
    buffer_add_string(buffer, self->separator);
    self->separator = self->syntax->before_next;

    size_t start = buffer->size;
    self->syntax->add_key(buffer, key);
    if (is_label && !buffer->failed &&
        is_reserved(self->syntax, text_skip(buffer_text(buffer), start))) {
        buffer_truncate(buffer, start);
        buffer_add_string(buffer, "label_");
        self->syntax->add_key(buffer, key);
    }
    dotted_shorten(buffer, start, TAG_MAX_KEY);
    buffer_add_byte(buffer, self->syntax->before_value);
    self->syntax->add_value(buffer, value);
    dotted_shorten(buffer, start, TAG_MAX_SIZE);
}

void tags_add(struct buffer *buffer, const struct series *series, const struct tag_syntax *syntax)
{
    struct writer writer = {buffer, syntax, syntax->before_first};

    add_tag(&writer, TEXT_OF("host"), text_from(series->host), false);
    if (!series->instance)
        return;
    add_tag(&writer, TEXT_OF("instance"), series->instance->name, false);
    for (struct text rest = series->instance->labels, key, value;
         instance_next_label(&rest, &key, &value);)
        add_tag(&writer, key, value, true);
}
