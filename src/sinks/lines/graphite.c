/* Graphite's plaintext: name[;key=value] value time */
#include "base/utf8.h"
#include "sinks/lines/dotted.h"
#include "sinks/lines/tags.h"

static const struct option_def option_defs[] = {
    {"names", OPTION_CHOICE, offsetof(struct line_options, names), .choices = dotted_style_names},
    {"tags", OPTION_FLAG, offsetof(struct line_options, has_tags)},
    {"timer_prefix", OPTION_TEXT, offsetof(struct line_options, timer_prefix),
     .max = LINE_MAX_PREFIX},
    {"timer_suffix", OPTION_TEXT, offsetof(struct line_options, timer_suffix),
     .max = LINE_MAX_PREFIX},
    {NULL},
};

static void add_key(struct buffer *buffer, struct text key)
{
    if (key.size == 0)
        buffer_add_byte(buffer, '_');
    while (key.size > 0) {
        uint32_t character = utf8_next(&key);
        bool is_kept =
            utf8_is_ascii_alphanumeric(character) || character == '-' || character == '.';

        buffer_add_character(buffer, is_kept ? character : '_');
    }
}

static void add_value(struct buffer *buffer, struct text value)
{
    if (text_strip_prefix(&value, "~"))
        buffer_add_byte(buffer, '_');
    while (value.size > 0) {
        uint32_t character = utf8_next(&value);
        /* Carbon reads a name that ends in "} as OpenMetrics. */
        bool is_kept = !utf8_is_control(character) && !utf8_is_space(character) &&
                       character != ';' && character != '"';

        buffer_add_character(buffer, is_kept ? character : '_');
    }
}

static struct line_form encode(struct buffer *text, const struct line_options *options,
                               const struct series *series)
{
    static const char *const reserved_keys[] = {"name", NULL};
    static const struct tag_syntax syntax = {";", ";", '=', reserved_keys, add_key, add_value};
    struct dotted_rule rule = {(enum name_style)options->names, options->prefix,
                               .is_tagged = options->has_tags, .is_for_carbon = true};

    if (dotted_is_timer(series)) {
        rule.prefix = options->timer_prefix ? options->timer_prefix : options->prefix;
        rule.suffix = options->timer_suffix;
    }
    dotted_add(text, series, rule);
    if (options->has_tags)
        tags_add(text, series, &syntax);
    buffer_add_byte(text, ' ');

    struct line_form form = {text->size, .ends_in_time = true};
    buffer_add_byte(text, ' ');
    return form;
}

const struct line_protocol graphite_protocol = {
    .port = 2003,
    .is_stream = true,
    .has_timestamps = true,
    .options = option_defs,
    .encode = encode,
};

const struct line_protocol graphite_udp_protocol = {
    .port = 2003,
    .has_timestamps = true,
    .options = option_defs,
    .encode = encode,
};
