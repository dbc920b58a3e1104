#include "web/transcript.h"

#include "base/json.h"

static bool has_line(struct text lines, const char *wanted)
{
    for (struct text line; text_next_part(&lines, '\n', &line);) {
        if (text_is(line, wanted))
            return true;
    }
    return false;
}

static void keep(void *context, enum log_level level, const char *message)
{
    struct transcript *self = context;
    size_t size = self->lines->size;

    if (level == LOG_LEVEL_ERROR)
        error_format(&self->failure, "%s", message);
    else if (has_line(buffer_text(self->lines), message))
        return;
    else if (level != LOG_LEVEL_DEBUG && !self->is_full)
        buffer_add_format(self->lines, "%s\n", message);
    if (!self->is_full && self->lines->size > TRANSCRIPT_MAX_BYTES) {
        self->is_full = true;
        buffer_truncate(self->lines, size);
        buffer_add_format(self->lines, "further warnings are left out, past the limit of %d KB\n",
                          TRANSCRIPT_MAX_BYTES >> 10);
    }
    if (self->next)
        log_say(self->next, level, "%s", message);
}

void transcript_start(struct transcript *transcript, struct buffer *lines, struct log *next)
{
    *transcript =
        (struct transcript){{LOG_LEVEL_DEBUG, keep, transcript}, .lines = lines, .next = next};
    lines->limit = (size_t)2 * TRANSCRIPT_MAX_BYTES;
}

void transcript_add_json(struct buffer *json, struct text lines)
{
    buffer_add_byte(json, '[');
    for (struct text line; text_next_part(&lines, '\n', &line);) {
        json_add_string(json, line);
        buffer_add_string(json, lines.size > 0 ? "," : "");
    }
    buffer_add_byte(json, ']');
}
