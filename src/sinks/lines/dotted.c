#include "sinks/lines/dotted.h"

#include "base/hash.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <string.h>

const char *const dotted_style_names[] = {"tacho", "perftap", NULL};

struct writer {
    struct buffer *buffer;
    struct dotted_rule rule;
    size_t name_at;
    size_t node_at;
};

void dotted_shorten(struct buffer *buffer, size_t start, size_t max_size)
{
    enum { HASH_SIZE = sizeof "_01234567" - 1 };

    if (buffer->failed || buffer->size - start <= max_size)
        return;
    uint32_t hash = (uint32_t)hash_text(text_skip(buffer_text(buffer), start));
    size_t end = start + max_size - HASH_SIZE;

    while ((buffer->data[end] & 0xC0) == 0x80) /* inside a character */
        end--;
    buffer_truncate(buffer, end);
    buffer_add_format(buffer, "_%08" PRIx32, hash);
}

static void end_node(struct writer *self)
{
    if (self->rule.style == NAMES_TACHO && self->buffer->size == self->node_at)
        buffer_add_byte(self->buffer, '_');
    if (self->rule.style == NAMES_TACHO || self->rule.is_for_carbon)
        dotted_shorten(self->buffer, self->node_at, DOTTED_MAX_NODE);
}

static void begin_node(struct writer *self)
{
    if (self->buffer->size > self->name_at)
        buffer_add_byte(self->buffer, '.');
    self->node_at = self->buffer->size;
}

static bool is_kept(struct dotted_rule rule, uint32_t character)
{
    if (rule.style == NAMES_TACHO)
        return utf8_is_ascii_alphanumeric(character) || character == '-';
    if (utf8_is_control(character) || (rule.is_for_carbon && utf8_is_space(character)))
        return false;
    return character >= 0x80 || !strchr(" ;:/.()*|\\", (int)character);
}

static void add_character(struct writer *self, uint32_t character)
{
    if (character == '#')
        buffer_add_string(self->buffer, "num");
    else if (character == '%')
        buffer_add_string(self->buffer, "pct");
    else
        buffer_add_character(self->buffer, is_kept(self->rule, character) ? character : '_');
}

static void add_text(struct writer *self, struct text text)
{
    while (text.size > 0) {
        if (text_strip_prefix(&text, "\\\\"))
            continue;
        uint32_t character = utf8_lower(utf8_next(&text));

        if (character == '\\' && self->rule.style == NAMES_PERFTAP) {
            end_node(self);
            begin_node(self);
        } else {
            add_character(self, character);
        }
    }
}

static void add_node(struct writer *self, struct text text)
{
    begin_node(self);
    add_text(self, text);
    end_node(self);
}

static void add_affix(struct writer *self, const char *affix)
{
    for (struct text rest = text_from(affix), node; text_next_part(&rest, '.', &node);) {
        if (node.size == 0)
            continue;
        begin_node(self);
        while (node.size > 0)
            add_character(self, utf8_next(&node));
        end_node(self);
    }
}

/* PerfTap makes a node of the instance by looking for "(name)" in the path. It misses where PDH's
 * name lacks the parent or the number, and where it has just deleted a `\\` from the path. */
static bool perftap_finds(const struct instance *instance)
{
    struct text name = instance->name;

    for (size_t i = 1; i < name.size; i++) {
        if (name.data[i - 1] == '\\' && name.data[i] == '\\')
            return false;
    }
    return instance->number == 0 && !instance->has_parent;
}

void dotted_add(struct buffer *buffer, const struct series *series, struct dotted_rule rule)
{
    struct writer writer = {buffer, rule, .name_at = buffer->size};
    const struct instance *instance = rule.is_tagged ? NULL : series->instance;
    struct path path = series_path(series);

    add_affix(&writer, rule.prefix);
    if (!rule.is_tagged && path.host.size > 0)
        add_node(&writer, path.host);
    if (instance && rule.style == NAMES_PERFTAP && !perftap_finds(instance)) {
        begin_node(&writer);
        add_text(&writer, path.object);
        add_character(&writer, '(');
        add_text(&writer, path.instance);
        add_character(&writer, ')');
        end_node(&writer);
    } else {
        add_node(&writer, path.object);
        if (instance)
            add_node(&writer, path.instance);
    }
    add_node(&writer, path.counter);
    add_affix(&writer, rule.suffix);
}

bool dotted_is_timer(const struct series *series)
{
    return series->counter->type == COUNTER_AVERAGE_TIME ||
           series->counter->type == COUNTER_ELAPSED;
}
