#include "sources/events/json_lines.h"

#include "base/calendar.h"
#include "formats/json_event.h"
#include "os/clock.h"
#include "sources/logs/lines.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

enum {
    LINES_A_PUMP = 1000,
    TELLING_BYTES = 16,
    /* How long after its time an event may be written, while that is now and while it is past. */
    LIVE_DELAY_MS = 1500,
    PAST_DELAY_MS = 60000,
};

struct json_lines {
    const struct event_request *request;
    struct input *input;
    struct lines lines;
    bool has_lines; /* their encoding is known */
    struct json_event reader;
    bool has_times; /* some event had one */
    bool is_live;   /* it is being written now, so that the clock tells its progress */
    bool was_idle;  /* all that it held at the start has been read */
    bool has_zone_notice, has_cut_notice;
};

static bool starts_with_object(struct text text)
{
    text_strip_prefix(&text, "\xEF\xBB\xBF");
    text = text_trim(text_head(text, TELLING_BYTES));
    return text_matches(text, TEXT_OF("{*")) || text_matches(text, TEXT_OF("[{*"));
}

static bool has_object_line(struct text text)
{
    for (struct text line; text_next_part(&text, '\n', &line);) {
        if (text_matches(text_trim(line), TEXT_OF("{*\"*:*}*")))
            return true;
    }
    return false;
}

/* A program's banner may stand before the first event. A pipe can be slow, so this waits for no
 * more than it takes to tell. */
static bool is_at(struct input *input)
{
    struct buffer start = {.limit = (size_t)4 * JSON_LINES_MAX_BANNER};
    bool is_found = bytes_start_with(input_peek(input, 2), TEXT_OF("{\""));
    bool is_text = true;

    for (size_t size = 0; !is_found && is_text && size < JSON_LINES_MAX_BANNER;) {
        size_t held = input_peek_all(input, size + 1).size;

        if (held == size)
            break;
        size = held < JSON_LINES_MAX_BANNER ? held : JSON_LINES_MAX_BANNER;
        buffer_truncate(&start, 0);
        lines_peek(input, size, &start);

        struct text text = buffer_text(&start);
        text = text_head(text, text_find(text, '\0'));
        is_text = text.size == start.size;
        is_found = starts_with_object(text) || has_object_line(text);
    }
    buffer_release(&start);
    return is_found;
}

bool json_lines_may_be_out_of_reach(struct input *input)
{
    /* No more than is_at has read, so a pipe is not waited for. */
    struct text start = text_head(bytes_as_text(input_peek_all(input, 1)), JSON_LINES_MAX_BANNER);

    return start.size == JSON_LINES_MAX_BANNER && text_find(start, '\0') == start.size;
}

static void *open_stream(const struct event_request *request, struct input *input,
                         struct error *err)
{
    struct json_lines *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    self->request = request;
    self->input = input;
    self->reader.time_field = request->time_field;
    self->reader.zone = request->zone;
    self->is_live = request->follows;
    input_keep_up(input, request->follows);
    return self;
}

static void close_stream(void *stream)
{
    struct json_lines *self = stream;

    lines_release(&self->lines);
    json_event_release(&self->reader);
    free(self);
}

/* An event without a time has that of its arrival, or of the one before it in an older log. */
static void settle_time(struct json_lines *self)
{
    struct event *event = &self->reader.event;

    self->has_times |= self->reader.has_time;
    if (!self->has_times || (!self->reader.has_time && self->is_live && self->was_idle))
        event->time_ns = clock_utc_ns();
    if (self->reader.lacks_zone && !self->request->zone.name && !self->has_zone_notice) {
        self->has_zone_notice = true;
        log_say(self->request->log, LOG_LEVEL_INFO, "times in %s name no zone, and are read as UTC",
                input_name(self->input));
    }
}

static bool tell_object(struct json_lines *self, json_t *json, const struct event_handler *handler,
                        struct error *err)
{
    if (!json_is_object(json))
        return error_set(err, "expected a JSON object");
    if (!json_event_read(&self->reader, json, err))
        return false;
    event_warn_if_cut(&self->reader.event, self->request->log, &self->has_cut_notice);
    settle_time(self);
    if (handler->on_event)
        handler->on_event(handler->context, &self->reader.event);
    return true;
}

/* An array that has an object on each line reads as well. */
static struct text without_array_marks(struct text text)
{
    text = text_trim(text);
    text_strip_suffix(&text, ",");
    if (text_is(text, "[") || text_matches(text, TEXT_OF("[{*}")))
        text_strip_prefix(&text, "[");
    else if (text_is(text, "]") || text_matches(text, TEXT_OF("{*}]")))
        text_strip_suffix(&text, "]");
    return text;
}

static bool tell_line(struct json_lines *self, const struct line *line,
                      const struct event_handler *handler, struct error *err)
{
    struct text text = without_array_marks(line->text);
    bool is_whole = true;

    if (!lines_check(*line, err))
        return false;
    if (text.size == 0)
        return true;

    json_t *json = json_event_parse(text, JSON_ALLOW_NUL, err);
    if (!json)
        return false;
    for (size_t i = 0; i < json_array_size(json); i++)
        is_whole &= tell_object(self, json_array_get(json, i), handler, err);
    if (!json_is_array(json))
        is_whole = tell_object(self, json, handler, err);
    json_decref(json);
    return is_whole;
}

/* False when there is none for now, or for good. */
static bool next_line(struct json_lines *self, struct line *line)
{
    if (!self->has_lines && input_peek(self->input, 4).size < 4 && input_is_idle(self->input))
        return false;
    if (!self->has_lines)
        lines_init(&self->lines, self->input, self->request->code_page, self->request->log);
    self->has_lines = true;
    return lines_next(&self->lines, line);
}

/* A log that is not live closes no window, so its lines may be in any order. When it pauses, the
 * rows that wait for no window can still be shown. */
static void report_progress(struct json_lines *self, bool is_idle,
                            const struct event_handler *handler)
{
    int64_t time_ns = clock_utc_ns() - LIVE_DELAY_MS * NS_PER_MS;
    int64_t read_ns = self->reader.event.time_ns;

    self->is_live |= self->was_idle && read_ns > time_ns;
    if (!is_idle && read_ns < time_ns)
        time_ns = read_ns - (self->was_idle ? LIVE_DELAY_MS : PAST_DELAY_MS) * NS_PER_MS;
    if (is_idle || (self->is_live && read_ns != 0))
        handler->on_progress(handler->context, self->is_live ? time_ns : INT64_MIN);
}

static enum pump_step pump(void *stream, const struct event_handler *handler, struct error *err)
{
    struct json_lines *self = stream;
    size_t count = 0;

    if (input_is_idle(self->input))
        input_wait(self->input, EVENT_STREAM_WAIT_MS);
    for (struct line line; count < LINES_A_PUMP && next_line(self, &line); count++) {
        if (tell_line(self, &line, handler, err))
            continue;
        error_wrap(err, "line %" PRIu64, line.number);
        handler->on_lost(handler->context, 1);
        handler->on_damage(handler->context, err);
    }

    bool is_idle = count < LINES_A_PUMP && input_is_idle(self->input);
    self->was_idle |= is_idle;
    report_progress(self, is_idle, handler);
    if (count == LINES_A_PUMP || is_idle)
        return PUMP_MORE;
    if (!input_start_over(self->input))
        return PUMP_END;
    lines_release(&self->lines);
    self->has_lines = false;
    return PUMP_MORE;
}

const struct event_stream_class json_lines_class = {
    "JSON lines", is_at, open_stream, pump, close_stream,
};
