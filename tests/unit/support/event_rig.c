#include "support/event_rig.h"

#include "base/calendar.h"
#include "base/number.h"
#include "sources/events/etw/etl_stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <uv.h>

enum { LIMIT = 256 << 20 };

static void add_time(struct buffer *out, int64_t time_ns)
{
    buffer_add_format(out, "%.19s.%07" PRId64, calendar_rfc3339(time_ns).string,
                      time_ns % NS_PER_SECOND / 100);
}

static void begin_line(struct event_rig *rig, int64_t time_ns)
{
    rig->count++;
    rig->late += time_ns < rig->latest_ns || time_ns < rig->progress_ns;
    rig->latest_ns = time_ns;
    add_time(&rig->lines, time_ns);
}

static void add_value(struct buffer *out, struct value value)
{
    if (value.type == VALUE_LONG) {
        number_add_i64(out, value.integer);
    } else if (value.type == VALUE_REAL) {
        buffer_add_format(out, "%g", value.real);
    } else if (value.type == VALUE_DATETIME) {
        add_time(out, value.integer);
    } else if (value.type == VALUE_STRING) {
        buffer_add_byte(out, '\'');
        buffer_add_printable(out, text_head(value.text, 200), '?');
        buffer_add_byte(out, '\'');
    } else {
        buffer_add_string(out, value.type == VALUE_NULL ? "null"
                               : value.integer          ? "true"
                                                        : "false");
    }
}

static void on_event(void *context, const struct event *event)
{
    struct event_rig *rig = context;

    begin_line(rig, event->time_ns);
    buffer_add_format(&rig->lines, " %.*s/%.*s id=%" PRId64 " pid=%" PRId64,
                      TEXT_ARGS(event->provider), TEXT_ARGS(event->name), event->id, event->pid);
    for (size_t i = 0; i < event->field_count; i++) {
        buffer_add_byte(&rig->lines, ' ');
        buffer_add(&rig->lines, event->fields[i].name);
        buffer_add_byte(&rig->lines, '=');
        add_value(&rig->lines, event->fields[i].value);
    }
    buffer_add_byte(&rig->lines, '\n');
}

static void on_transfer(void *context, const struct transfer *transfer)
{
    struct event_rig *rig = context;
    char written[INET6_ADDRSTRLEN];

    assert_int_equal(uv_inet_ntop(AF_INET6, transfer->remote_address, written, sizeof written), 0);

    struct text address = text_from(written);
    text_strip_prefix(&address, "::ffff:");
    begin_line(rig, transfer->time_ns);
    buffer_add_format(&rig->lines, " %s %" PRIu64 " %.*s %u %u pid=%" PRId64 " %.*s\n",
                      transfer->is_send ? "send" : "recv", transfer->size, TEXT_ARGS(address),
                      transfer->remote_port, transfer->local_port, transfer->pid,
                      TEXT_ARGS(transfer->process));
}

static void on_progress(void *context, int64_t time_ns)
{
    ((struct event_rig *)context)->progress_ns = time_ns;
}

static void on_lost(void *context, uint64_t count)
{
    ((struct event_rig *)context)->lost += count;
}

static void on_damage(void *context, const struct error *cause)
{
    buffer_add_format(&((struct event_rig *)context)->damage, "%s;", cause->message);
}

struct event_request event_rig_request(enum table_kind table)
{
    return (struct event_request){{table, UINT32_MAX, true, INT64_MIN, INT64_MAX}};
}

struct event_handler event_rig_handler(struct event_rig *rig, enum table_kind table)
{
    rig->lines.limit = rig->damage.limit = LIMIT;
    return (struct event_handler){table == TABLE_EVENTS ? on_event : NULL,
                                  table == TABLE_TCP ? on_transfer : NULL,
                                  on_progress,
                                  on_lost,
                                  on_damage,
                                  rig};
}

void event_rig_release(struct event_rig *rig)
{
    buffer_release(&rig->lines);
    buffer_release(&rig->damage);
    *rig = (struct event_rig){0};
}

struct event_rig event_rig_read(const char *path, struct event_request request)
{
    struct event_rig rig = {0};
    struct event_handler handler = event_rig_handler(&rig, request.scan.table);
    struct error err;
    struct input *input = input_open(path, &err);
    enum pump_step step;

    assert_true(input && etl_stream_class.is_at(input));

    void *stream = etl_stream_class.open(&request, input, &err);
    if (!stream)
        fail_msg("%s", err.message);
    while ((step = etl_stream_class.pump(stream, &handler, &err)) == PUMP_MORE)
        continue;
    assert_int_equal(step, PUMP_END);
    etl_stream_class.close(stream);
    input_close(input);
    return rig;
}

/* strstr would have the sanitizer measure all the rest for each line. */
static bool next_line_with(struct text *rest, const char *part, struct text *line)
{
    struct text wanted = text_from(part);

    while (text_next_part(rest, '\n', line)) {
        for (size_t at = 0; at + wanted.size <= line->size; at++) {
            if (line->data[at] == part[0] &&
                text_equal((struct text){line->data + at, wanted.size}, wanted))
                return true;
        }
    }
    return false;
}

size_t event_rig_count(struct event_rig *rig, const char *part)
{
    struct text rest = buffer_text(&rig->lines);
    struct text line;
    size_t count = 0;

    while (next_line_with(&rest, part, &line))
        count++;
    return count;
}

const char *event_rig_line(struct event_rig *rig, const char *part)
{
    static char found[4096];
    struct text rest = buffer_text(&rig->lines);
    struct text line = {0};

    if (!next_line_with(&rest, part, &line))
        fail_msg("no line has %s", part);
    snprintf(found, sizeof found, "%.*s", TEXT_ARGS(line));
    return found;
}
