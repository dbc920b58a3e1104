#include "sources/events/streams.h"

#include "sources/dotnet/trace_file.h"
#include "sources/events/etw/etl_stream.h"
#include "sources/events/json_lines.h"

#include <stdlib.h>

/* JSON lines come first, since a pipe may be slow to give what the others look at. */
static const struct event_stream_class *const kinds[] = {
    &json_lines_class,
    &nettrace_stream_class,
    &etl_stream_class,
};

struct events {
    const struct event_stream_class *kind;
    void *stream;
    struct input *input; /* NULL for a live stream */
    bool owns_input;
};

const struct event_stream_class *events_kind_of(struct input *input)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i]->is_at(input))
            return kinds[i];
    }
    return NULL;
}

static struct events *open_stream(const struct event_stream_class *kind,
                                  const struct event_request *request, struct input *input,
                                  struct error *err)
{
    struct events *events = calloc(1, sizeof *events);

    if (!events)
        error_no_memory(err);
    else if ((events->stream = kind->open(request, input, err))) {
        events->kind = kind;
        events->input = input;
        return events;
    }
    free(events);
    return NULL;
}

struct events *events_open_input(const struct event_request *request, struct input *input,
                                 struct error *err)
{
    if (request->follows)
        input_keep_up(input, true);

    const struct event_stream_class *kind = events_kind_of(input);
    /* A log may have nothing to tell by yet. */
    if (!kind && (request->follows || input_peek(input, 1).size == 0) && input_check(input, err))
        kind = &json_lines_class;
    if (!kind)
        input_refuse(input,
                     json_lines_may_be_out_of_reach(input) ? EVENTS_FILE_KINDS
                         "; it has no event within the limit of 64 KB"
                                                           : EVENTS_FILE_KINDS,
                     err);
    else if (request->follows && kind != &json_lines_class)
        error_format(err, "cannot follow %s: it is %s, not JSON lines", input_name(input),
                     kind->name);
    else
        return open_stream(kind, request, input, err);
    return NULL;
}

struct events *events_open(const struct event_request *request, const char *path, struct error *err)
{
    if (!path && !live_streams[request->scan.table]) {
        error_format(err, "this system has no live stream for that table");
        return NULL;
    }
    if (!path)
        return open_stream(live_streams[request->scan.table], request, NULL, err);

    struct input *input = input_open(path, err);
    struct events *events = input ? events_open_input(request, input, err) : NULL;
    if (events)
        events->owns_input = true;
    else
        input_close(input);
    return events;
}

void events_close(struct events *events)
{
    if (!events)
        return;
    events->kind->close(events->stream);
    if (events->owns_input)
        input_close(events->input);
    free(events);
}

const struct input *events_input(const struct events *events)
{
    return events->input;
}

enum pump_step events_pump(struct events *events, const struct event_handler *handler,
                           struct error *err)
{
    enum pump_step step = events->kind->pump(events->stream, handler, err);

    return !events->input || input_check(events->input, err) ? step : PUMP_FAILED;
}

void events_ignore_progress(void *context, int64_t time_ns)
{
    (void)context;
    (void)time_ns;
}

void events_ignore_damage(void *context, const struct error *cause)
{
    (void)context;
    (void)cause;
}
