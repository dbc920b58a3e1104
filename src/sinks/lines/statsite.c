/* statsite, as PerfTap speaks to it: name:value|kv[|@time], and name:seconds|ms for timers. */
#include "sinks/lines/dotted.h"

static const struct option_def option_defs[] = {
    {"names", OPTION_CHOICE, offsetof(struct line_options, names), .choices = dotted_style_names},
    {"timestamps", OPTION_FLAG, offsetof(struct line_options, has_timestamps)},
    {NULL},
};

static struct line_form encode(struct buffer *text, const struct line_options *options,
                               const struct series *series)
{
    bool is_timer = dotted_is_timer(series) && !options->is_replay;

    dotted_add(text, series,
               (struct dotted_rule){(enum name_style)options->names, options->prefix});
    buffer_add_byte(text, ':');

    struct line_form form = {text->size, .ends_in_time = options->has_timestamps && !is_timer};
    buffer_add_string(text, is_timer ? "|ms" : form.ends_in_time ? "|kv|@" : "|kv");
    return form;
}

const struct line_protocol statsite_protocol = {
    .port = 8125,
    .options = option_defs,
    .encode = encode,
};
