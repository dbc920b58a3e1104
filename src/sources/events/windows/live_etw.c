#include "sources/events/windows/live_etw.h"

#include "base/calendar.h"
#include "formats/etw/known.h"
#include "os/clock.h"
#include "sources/events/etw/decoder.h"
#include "sources/events/windows/providers.h"
#include "sources/events/windows/session.h"
#include "sources/windows/native/nt.h"

#include <stdlib.h>

enum { BATCH_BYTES = 16 << 20, MAX_NAME_SIZE = 1024 };

struct live {
    struct listener listener;
    struct etw_decoder *decoder;
    struct buffer description;
    struct log *log;
    bool has_told_of_buffers, has_told_of_queue;
};

static void close_stream(void *stream)
{
    struct live *self = stream;

    if (!self)
        return;
    session_leave(&self->listener);
    record_queue_free(self->listener.queue);
    etw_decoder_free(self->decoder);
    buffer_release(&self->description);
    free(self);
}

static struct live *open_with(const struct event_request *request,
                              bool (*listen_to)(struct live *, const struct event_request *,
                                                struct error *),
                              struct error *err)
{
    struct live *self = calloc(1, sizeof *self);

    if (self)
        self->log = request->log;
    if (!self || !(self->listener.queue = record_queue_new(BATCH_BYTES)))
        error_no_memory(err);
    else if ((self->decoder = etw_decoder_new(
                  request, (struct etw_oracle){providers_describe, &self->description}, err)) &&
             listen_to(self, request, err))
        return self;
    close_stream(self);
    return NULL;
}

/* --- tcp ------------------------------------------------------------------------------------ */

static void name_running_processes(struct process_names *names)
{
    struct buffer memory = {0};
    struct buffer name = {.limit = MAX_NAME_SIZE};
    struct error ignored;

    for (const struct nt_process *process = nt_read_processes(&memory, &ignored); process;
         process = nt_next_process(process)) {
        buffer_truncate(&name, 0);
        win32_add_wide(&name, process->image_name.data, process->image_name.size / sizeof(wchar_t));
        process_names_set(names, (uint32_t)process->pid, buffer_text(&name));
    }
    buffer_release(&name);
    buffer_release(&memory);
}

static bool listen_to_network(struct live *self, const struct event_request *request,
                              struct error *err)
{
    enum { KEYWORD_PROCESS = 0x10, KEYWORDS_IPV4_AND_IPV6 = 0x30, LEVEL_INFO = 4 };
    const struct wish network = {{ETW_KERNEL_NETWORK}, KEYWORDS_IPV4_AND_IPV6, LEVEL_INFO};
    const struct wish processes = {{ETW_KERNEL_PROCESS}, KEYWORD_PROCESS, LEVEL_INFO};

    if (!session_join(&self->listener, err))
        return false;
    /* Those that start are heard of first, so that none falls between the two. */
    if (scan_reads(&request->scan, TCP_PROCESS)) {
        if (!session_wish(&self->listener, processes, err))
            return error_wrap(err, "cannot listen to the starts of processes");
        name_running_processes(etw_decoder_processes(self->decoder));
    }
    return session_wish(&self->listener, network, err) ||
           error_wrap(err, "cannot listen to the kernel's network events");
}

static void *open_tcp(const struct event_request *request, struct input *input, struct error *err)
{
    (void)input;
    return open_with(request, listen_to_network, err);
}

/* --- events --------------------------------------------------------------------------------- */

static bool find_provider(struct live *self, struct text name, struct guid *provider,
                          struct error *err)
{
    struct buffer nearest = {.limit = MAX_NAME_SIZE};
    bool is_known = guid_parse(name, provider) ||
                    etw_decoder_find_provider(self->decoder, name, provider) ||
                    providers_find(name, provider, &nearest);

    if (!is_known)
        log_say(self->log, LOG_LEVEL_WARNING,
                "no provider called %.*s is registered, so it is taken for one of EventSource "
                "or TraceLogging%s%s",
                TEXT_ARGS(name), nearest.size > 0 ? "; the nearest that is registered is " : "",
                nearest.size > 0 ? buffer_string(&nearest) : "");
    buffer_release(&nearest);
    return is_known || providers_derive(name, provider, err);
}

static bool listen_to_providers(struct live *self, const struct event_request *request,
                                struct error *err)
{
    struct text name;
    struct wish wish;

    if (request->provider_count == 0)
        return error_set(err, "live events need a provider: name one with --events");
    for (size_t i = 0; i < request->provider_count; i++) {
        if (!wish_parse(text_from(request->providers[i]), &name, &wish, err))
            return false;
    }
    self->listener.takes_classic = true;
    if (!session_join(&self->listener, err))
        return false;
    for (size_t i = 0; i < request->provider_count; i++) {
        if (!wish_parse(text_from(request->providers[i]), &name, &wish, err) ||
            !find_provider(self, name, &wish.provider, err) ||
            !session_wish(&self->listener, wish, err))
            return error_wrap(err, "cannot listen to %.*s", TEXT_ARGS(name));
    }
    return true;
}

static void *open_events(const struct event_request *request, struct input *input,
                         struct error *err)
{
    (void)input;
    return open_with(request, listen_to_providers, err);
}

/* --- Both ----------------------------------------------------------------------------------- */

static void tell_lost(struct live *self, uint64_t by_windows, uint64_t unqueued,
                      const struct event_handler *handler)
{
    if (by_windows > 0)
        log_warn_once(self->log, &self->has_told_of_buffers,
                      "Windows loses events that pass the limit of %d MB of the session's buffers",
                      SESSION_BUFFER_BYTES >> 20);
    if (unqueued > 0)
        log_warn_once(self->log, &self->has_told_of_queue,
                      "events are lost, since more than the limit of %d MB wait for the query",
                      BATCH_BYTES >> 20);
    if (by_windows + unqueued > 0)
        handler->on_lost(handler->context, by_windows + unqueued);
}

static enum pump_step pump(void *stream, const struct event_handler *handler, struct error *err)
{
    struct live *self = stream;
    uint64_t lost = 0;
    /* Before the batch is taken, so that the last of a session that has ended are told too. */
    bool is_running = session_check(&self->listener, &lost, err);
    struct etl_record record;
    int64_t time_ns;

    uint64_t unqueued = record_queue_take(self->listener.queue, EVENT_STREAM_WAIT_MS);
    int64_t taken_ns = clock_utc_ns();
    while (record_queue_next(self->listener.queue, &record))
        etw_decoder_tell(self->decoder, &record,
                         calendar_from_filetime(record.ticks, &time_ns) ? time_ns : taken_ns,
                         handler);
    tell_lost(self, lost, unqueued, handler);
    handler->on_progress(handler->context, taken_ns - EVENT_STREAM_DELAY_MS * NS_PER_MS);
    return is_running ? PUMP_MORE : PUMP_FAILED;
}

const struct event_stream_class live_tcp_class = {
    .name = "ETW",
    .open = open_tcp,
    .pump = pump,
    .close = close_stream,
};

const struct event_stream_class live_etw_class = {
    .name = "ETW",
    .open = open_events,
    .pump = pump,
    .close = close_stream,
};
