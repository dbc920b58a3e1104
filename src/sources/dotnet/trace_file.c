#include "sources/dotnet/trace_file.h"

#include "base/calendar.h"
#include "sources/dotnet/application.h"

#include <inttypes.h>
#include <stdlib.h>

#define KIND_NAME "a .NET trace (nettrace)"

enum {
    CHUNK_SIZE = 64 << 10,
    MAX_NAME_BYTES = 255,
    EVENTS_PER_PUMP = 4096,
    MAX_EMPTY_ROUNDS = 3600, /* in a row; the rest of a silence is passed over */
};

/* --- The file's events, one by one ---------------------------------------------------------- */

struct trace {
    struct input *input;
    struct nettrace *reader;
    bool has_ended;
    bool is_damaged;
    struct error damage;
};

static bool is_at(struct input *input)
{
    return bytes_start_with(input_peek(input, sizeof NETTRACE_MAGIC), TEXT_OF(NETTRACE_MAGIC));
}

static void read_chunk(struct trace *trace)
{
    struct bytes chunk = input_peek(trace->input, CHUNK_SIZE);

    trace->is_damaged = chunk.size > 0 ? !nettrace_push(trace->reader, chunk, &trace->damage)
                                       : !nettrace_finish(trace->reader, &trace->damage);
    trace->has_ended = trace->is_damaged || chunk.size == 0;
    input_skip(trace->input, chunk.size);
}

/* Free its reader even after a failure. */
static bool open_trace(struct trace *trace, struct input *input, struct error *err)
{
    *trace = (struct trace){input, nettrace_new()};
    if (!trace->reader)
        return error_no_memory(err);
    while (!trace->has_ended && !nettrace_header(trace->reader))
        read_chunk(trace);
    return input_check(input, err) &&
           (nettrace_header(trace->reader) ||
            error_set(err, "%s: %s", input_name(input), trace->damage.message));
}

static bool next_event(struct trace *trace, struct nettrace_event *event)
{
    while (!nettrace_next(trace->reader, event)) {
        if (trace->has_ended)
            return false;
        read_chunk(trace);
    }
    return true;
}

/* --- As counters ---------------------------------------------------------------------------- */

struct trace_log {
    struct trace trace;
    const struct replay_options *options;
    struct buffer name;
    struct dotnet_application application;
    struct nettrace_event event; /* the next, if there is one */
    bool has_event;
    bool is_done;
    bool was_full, had_cut; /* its metrics, in any round */
    int64_t round_ns;       /* the end of the last round */
    uint64_t empty_rounds;
    struct event_counts counts;
};

static void close_log(void *reader)
{
    struct trace_log *log = reader;

    if (!log)
        return;
    dotnet_application_release(&log->application);
    dotnet_catalog_free(log->application.metrics.catalog);
    nettrace_free(log->trace.reader);
    buffer_release(&log->name);
    free(log);
}

/* Runtimes write the command line at the very end, so the file is read twice. */
static void find_name(struct input *input, struct buffer *name)
{
    struct nettrace_fields fields = {0};
    struct nettrace_event event;
    struct trace trace;
    struct error err;

    input_mark(input);

    bool is_open = open_trace(&trace, input, &err);
    while (is_open && name->size == 0 && input_has_room(input) && next_event(&trace, &event)) {
        if (!text_is(event.kind->name, "ProcessInfo"))
            continue;
        nettrace_fields_decode(&fields, event.kind, event.payload);
        buffer_add(name, text_head(dotnet_name_from_command_line(
                                       nettrace_fields_text(&fields, "CommandLine")),
                                   MAX_NAME_BYTES));
    }
    if (name->size == 0)
        buffer_add_string(name, "dotnet");
    nettrace_fields_release(&fields);
    nettrace_free(trace.reader);
    input_rewind(input);
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    struct trace_log *log = calloc(1, sizeof *log);

    if (!log || !(log->application.metrics.catalog = dotnet_catalog_new())) {
        error_no_memory(err);
        free(log);
        return NULL;
    }
    log->options = options;
    log->name.limit = MAX_NAME_BYTES;
    find_name(input, &log->name);
    if (!open_trace(&log->trace, input, err)) {
        close_log(log);
        return NULL;
    }
    log->round_ns = nettrace_header(log->trace.reader)->start_ns;
    log->has_event = next_event(&log->trace, &log->event);
    return log;
}

static void take_round(struct trace_log *log, int64_t interval_ns)
{
    if (log->empty_rounds++ >= MAX_EMPTY_ROUNDS)
        log->round_ns += (log->event.time_ns - log->round_ns) / interval_ns * interval_ns;

    int64_t last_ns = log->round_ns + NS_PER_MS;
    log->round_ns += interval_ns;
    for (; log->has_event && log->event.time_ns < log->round_ns;
         log->has_event = next_event(&log->trace, &log->event)) {
        uint64_t lost = nettrace_take_lost(log->trace.reader);

        if (lost > 0)
            dotnet_collector_interrupt(&log->application.collector);
        dotnet_application_take(&log->application, &log->event);
        log->counts.lost += lost;
        log->counts.seen++;
        log->empty_rounds = 0;
        if (log->event.time_ns > last_ns)
            last_ns = log->event.time_ns;
    }
    if (!log->has_event) {
        log->counts.lost += nettrace_take_lost(log->trace.reader);
        log->round_ns = last_ns;
        log->is_done = true;
    }
}

static void sum_up(struct trace_log *log, struct reading *reading)
{
    const char *name = input_name(log->trace.input);

    if (log->trace.is_damaged)
        reading_problem(reading, &log->trace.damage, "%s", name);
    if (log->counts.lost > 0)
        log_say(log->options->log, LOG_LEVEL_WARNING,
                "%s: %" PRIu64 " events were lost while it was recorded, so totals are too low",
                name, log->counts.lost);
    if (log->was_full)
        log_say(log->options->log, LOG_LEVEL_WARNING,
                "%s: some counters and meters are left out, past the limit of %d series or of %d "
                "counters",
                name, DOTNET_MAX_SERIES, DOTNET_CATALOG_MAX);
    if (log->had_cut)
        log_say(log->options->log, LOG_LEVEL_WARNING,
                "%s: some tags are left out, past the limit of %d bytes for a series", name,
                DOTNET_MAX_LABELS_BYTES);
}

static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct trace_log *log = reader;
    const struct selection *selection = reading_question(reading).selection;

    (void)err;
    if (log->is_done) {
        sum_up(log, reading);
        return REPLAY_END;
    }
    take_round(log, selection->interval_count > 0 ? (int64_t)selection->intervals_ms[0] * NS_PER_MS
                                                  : NS_PER_SECOND);
    log->was_full |= log->application.metrics.is_full;
    reading_set_time(reading, log->round_ns);
    reading_count_events(reading, log->counts);
    dotnet_catalog_begin(log->application.metrics.catalog, reading);
    dotnet_application_fill(&log->application, &(struct dotnet_owner){buffer_text(&log->name)},
                            log->round_ns);
    log->had_cut |= log->application.metrics.has_cut;
    return REPLAY_MOMENT;
}

const struct log_kind nettrace_log_kind = {
    .name = KIND_NAME,
    .is_at = is_at,
    .open = open_log,
    .next = next_moment,
    .close = close_log,
};

/* --- As events ------------------------------------------------------------------------------ */

struct trace_stream {
    struct trace trace;
    bool reads_fields;
    struct nettrace_fields fields;
    struct log *log;
    bool has_told_of_cut;
};

static void close_stream(void *stream)
{
    struct trace_stream *self = stream;

    if (!self)
        return;
    nettrace_fields_release(&self->fields);
    nettrace_free(self->trace.reader);
    free(self);
}

static void *open_stream(const struct event_request *request, struct input *input,
                         struct error *err)
{
    if (request->scan.table != TABLE_EVENTS) {
        error_format(err, "%s is %s, which has no table tcp", input_name(input), KIND_NAME);
        return NULL;
    }

    struct trace_stream *self = calloc(1, sizeof *self);
    if (self ? open_trace(&self->trace, input, err) : error_no_memory(err)) {
        self->reads_fields = request->scan.reads_fields;
        self->log = request->log;
        return self;
    }
    close_stream(self);
    return NULL;
}

static void tell(struct trace_stream *self, const struct nettrace_event *from,
                 const struct event_handler *handler)
{
    if (self->reads_fields)
        nettrace_fields_decode(&self->fields, from->kind, from->payload);

    const struct event event = {from->time_ns,
                                from->kind->provider,
                                from->kind->name,
                                from->kind->id,
                                nettrace_header(self->trace.reader)->pid,
                                self->fields.all,
                                self->fields.count,
                                self->fields.passed_limit};
    event_warn_if_cut(&event, self->log, &self->has_told_of_cut);
    handler->on_event(handler->context, &event);
}

static enum pump_step pump(void *stream, const struct event_handler *handler, struct error *err)
{
    struct trace_stream *self = stream;
    struct nettrace_event event;
    size_t told = 0;

    for (; told < EVENTS_PER_PUMP && next_event(&self->trace, &event); told++)
        tell(self, &event, handler);

    uint64_t lost = nettrace_take_lost(self->trace.reader);
    if (lost > 0)
        handler->on_lost(handler->context, lost);
    if (told == EVENTS_PER_PUMP) {
        handler->on_progress(handler->context, event.time_ns);
        return PUMP_MORE;
    }
    if (!input_check(self->trace.input, err))
        return PUMP_FAILED;
    if (self->trace.is_damaged)
        handler->on_damage(handler->context, &self->trace.damage);
    return PUMP_END;
}

const struct event_stream_class nettrace_stream_class = {
    .name = KIND_NAME,
    .is_at = is_at,
    .open = open_stream,
    .pump = pump,
    .close = close_stream,
};
