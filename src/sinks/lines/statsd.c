/* Etsy's StatsD: name:value|g */
#include "sinks/lines/dotted.h"

static const struct option_def option_defs[] = {
    {"names", OPTION_CHOICE, offsetof(struct line_options, names), .choices = dotted_style_names},
    {NULL},
};

static struct line_form encode(struct buffer *text, const struct line_options *options,
                               const struct series *series)
{
    dotted_add(text, series,
               (struct dotted_rule){(enum name_style)options->names, options->prefix});
    buffer_add_byte(text, ':');

    struct line_form form = {.head_size = text->size};
    buffer_add_string(text, "|g");
    return form;
}

const struct line_protocol statsd_protocol = {
    .port = 8125,
    .reads_sign_as_step = true,
    .options = option_defs,
    .encode = encode,
};
