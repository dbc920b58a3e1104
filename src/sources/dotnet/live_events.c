/* The events of running .NET applications. The draining thread leaves them in a bag, so that
 * whoever pumps may stall without holding up an application. */
#include "base/calendar.h"
#include "sources/dotnet/attacher.h"
#include "sources/dotnet/live.h"
#include "sources/dotnet/mailbag.h"
#include "sources/events/etw/wish.h"

#include <stdlib.h>

enum {
    MAX_PROVIDERS = 64,
    PUMP_MS = 50,
    SCAN_MS = 500,
    NAMING_MS = 100,
    DELAY_MS = 1000, /* a runtime writes every 100 ms */
    LEVEL_INFORMATIONAL = 4,
    LEVEL_VERBOSE = 5,
};

/* Of the runtime's own provider. All its keywords together would bring an application to a halt. */
#define USUAL_KEYWORDS UINT64_C(0xC001) /* collections, contention and exceptions */
#define COLLECTING_KEYWORD UINT64_C(0x800000)

struct live_events {
    struct dotnet_attacher *attacher;
    bool reads_fields;
    struct dotnet_ipc_provider providers[MAX_PROVIDERS];
    size_t provider_count;
    uint64_t scan_at_ms;
    struct mailbag outgoing;
    struct mailbag incoming; /* these two are under the drainer's lock */
    struct nettrace_fields fields;
    struct mailbag_warnings warnings;
};

/* A target's listener. */
struct sender {
    struct live_events *events;
    uint32_t pid;
    bool was_mentioned; /* in a notice */
};

static void on_event(void *context, const struct nettrace_event *from)
{
    const struct sender *sender = context;
    struct live_events *self = sender->events;

    if (self->reads_fields)
        nettrace_fields_decode(&self->fields, from->kind, from->payload);
    mailbag_add(&self->incoming,
                &(struct event){from->time_ns, from->kind->provider, from->kind->name,
                                from->kind->id, sender->pid, self->fields.all, self->fields.count,
                                self->fields.passed_limit});
}

static void on_lost(void *context, uint64_t count)
{
    ((struct sender *)context)->events->incoming.lost += count;
}

static bool adopt(void *context, struct dotnet_target *target)
{
    struct live_events *self = context;
    struct sender *sender = malloc(sizeof *sender);

    if (!sender)
        return false;
    *sender = (struct sender){self, target->port.line.process->pid};
    target->port.listener = (struct dotnet_listener){on_event, on_lost, NULL, sender};
    for (size_t i = 0; i < self->provider_count; i++)
        dotnet_wish_add(&target->sessions[0].wish, self->providers[i]);
    return true;
}

static void abandon(struct dotnet_target *target)
{
    free(target->port.listener.context);
}

static void close_events(void *stream)
{
    struct live_events *self = stream;

    if (!self)
        return;
    dotnet_attacher_close(self->attacher);
    mailbag_release(&self->incoming);
    mailbag_release(&self->outgoing);
    nettrace_fields_release(&self->fields);
    free(self);
}

static bool parse_provider(struct text text, struct dotnet_ipc_provider *provider,
                           struct error *err)
{
    struct text name;
    struct wish wish;

    if (!wish_parse(text, &name, &wish, err))
        return false;
    *provider = (struct dotnet_ipc_provider){
        name, wish.keywords, wish.level < LEVEL_VERBOSE ? wish.level : LEVEL_VERBOSE};
    if (!text_alike(name, TEXT_OF(NETTRACE_RUNTIME_PROVIDER)))
        return true;

    provider->name = TEXT_OF(NETTRACE_RUNTIME_PROVIDER);
    if (provider->keywords == UINT64_MAX)
        provider->keywords = USUAL_KEYWORDS;
    if (text_find(text, ':') == text_find_last(text, ':'))
        provider->level = LEVEL_INFORMATIONAL;
    return !(provider->keywords & COLLECTING_KEYWORD) ||
           error_set(err,
                     "%.*s: the keyword 0x800000 would force a collection on every "
                     ".NET application",
                     TEXT_ARGS(text));
}

static bool parse_providers(struct live_events *self, const struct event_request *request,
                            struct error *err)
{
    if (request->provider_count == 0)
        return error_set(err, "the table events needs a file, or a provider to listen to");
    if (request->provider_count > MAX_PROVIDERS)
        return error_set(err, "more than the limit of %d providers", MAX_PROVIDERS);
    for (; self->provider_count < request->provider_count; self->provider_count++) {
        if (!parse_provider(text_from(request->providers[self->provider_count]),
                            &self->providers[self->provider_count], err))
            return false;
    }
    return true;
}

static void *open_events(const struct event_request *request, struct input *input,
                         struct error *err)
{
    struct live_events *self = calloc(1, sizeof *self);
    const struct dotnet_attacher_setup setup = {
        request->proc_root ? request->proc_root : source_defaults.proc_root, adopt, abandon, self};

    (void)input;
    if (!self) {
        error_no_memory(err);
    } else if (parse_providers(self, request, err) &&
               (self->attacher = dotnet_attacher_open(&setup, err))) {
        self->reads_fields = request->scan.reads_fields;
        self->warnings.log = request->log;
        return self;
    }
    close_events(self);
    return NULL;
}

/* One application at a time, and each once. */
static bool find_notice(struct live_events *self, struct error *notice)
{
    for (size_t i = 0; i < self->attacher->count; i++) {
        struct dotnet_target *target = self->attacher->targets[i];
        struct sender *sender = target->port.listener.context;
        const struct error *trouble = target->reach == DOTNET_UNREACHABLE
                                          ? &target->trouble
                                          : dotnet_session_trouble(&target->sessions[0]);

        if (trouble && !sender->was_mentioned) {
            error_format(notice, DOTNET_SUBJECT ": %s", target->name, sender->pid,
                         trouble->message);
            sender->was_mentioned = true;
            return true;
        }
    }
    return false;
}

static enum pump_step pump(void *stream, const struct event_handler *handler, struct error *err)
{
    struct live_events *self = stream;
    struct error notice;

    if (drainer_now_ms() < self->scan_at_ms) {
        uv_sleep(PUMP_MS);
    } else {
        if (!dotnet_attacher_scan(self->attacher, false, NAMING_MS, err))
            return PUMP_FAILED;
        self->scan_at_ms = drainer_now_ms() + SCAN_MS;
    }

    int64_t now_ns = clock_utc_ns();
    uv_mutex_lock(&self->attacher->drainer.lock);
    struct mailbag full = self->incoming;
    self->incoming = self->outgoing;
    self->outgoing = full;
    bool has_notice = find_notice(self, &notice);
    uv_mutex_unlock(&self->attacher->drainer.lock);

    if (has_notice)
        log_say(self->warnings.log, LOG_LEVEL_WARNING, "%s", notice.message);
    mailbag_deliver(&self->outgoing, handler, &self->warnings);
    handler->on_progress(handler->context, now_ns - DELAY_MS * NS_PER_MS);
    return PUMP_MORE;
}

const struct event_stream_class live_dotnet_class = {
    .name = ".NET applications",
    .open = open_events,
    .pump = pump,
    .close = close_events,
};
