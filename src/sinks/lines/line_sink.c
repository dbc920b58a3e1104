#include "sinks/lines/line_sink.h"

#include "base/calendar.h"
#include "base/number.h"
#include "sinks/delivery/link.h"
#include "sinks/lines/name_cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_PACKET_SIZE = 512,
    MIN_PACKET_SIZE = 64,
    MAX_PACKET_SIZE = 65507, /* all that UDP carries */
    STREAM_BATCH_SIZE = 4096,
    DEFAULT_QUEUE_SIZE = 4 << 20,
    MAX_GROWN_QUEUE_SIZE = 256 << 20, /* of one whose size is not given */
    MIN_QUEUE_SIZE = 4 << 10,
    MAX_QUEUE_SIZE = 1 << 30,
    /* A line without a time is taken for the present, so it must not arrive much later. */
    UNTIMED_MAX_AGE_MS = 10000,
    MAX_ADDRESS_BYTES = URL_MAX_HOST + 64,
};

struct line_plan {
    const struct line_protocol *protocol;
    struct line_options options;
    uint64_t batch_size;
    uint64_t queue_size; /* 0 if it is not given */
    char name[MAX_ADDRESS_BYTES];
    char host[URL_MAX_HOST + 1];
    uint16_t port;
};

struct line_sink {
    struct line_plan plan;
    char affixes[3][LINE_MAX_PREFIX + 1]; /* what the options point to */
    FILE *echo;
    struct name_cache *names;
    struct link *link; /* NULL in a dry run */
    struct buffer batch;
    uint32_t batch_values;
    struct sink_health own; /* what never reached a link */
};

/* Passes on the batch up to `size`. What follows starts the next one. */
static void emit(struct line_sink *self, size_t size)
{
    struct buffer *batch = &self->batch;

    if (size == 0)
        return;
    if (self->echo)
        fwrite(batch->data, 1, size, self->echo);
    if (self->link) {
        link_add(self->link, (struct text){batch->data, size}, self->batch_values);
    } else {
        self->own.values_sent += self->batch_values;
        self->own.bytes_sent += size;
    }
    memmove(batch->data, batch->data + size, batch->size - size);
    buffer_truncate(batch, batch->size - size);
    self->batch_values = 0;
}

static void add_line(struct buffer *batch, const struct line_name *name, double value,
                     struct text time)
{
    buffer_add(batch, name->head);
    number_add(batch, value);
    buffer_add(batch, name->tail);
    if (name->ends_in_time)
        buffer_add(batch, time);
    buffer_add_byte(batch, '\n');
}

static bool add_sample(struct line_sink *self, const struct sample *sample, struct text time)
{
    struct buffer *batch = &self->batch;
    size_t start = batch->size;
    struct line_name name;

    if (!name_cache_find(self->names, sample->series, &name))
        return false;
    /* The two lines stay in one datagram, so that neither can arrive without the other. */
    if (sample->value < 0 && self->plan.protocol->reads_sign_as_step)
        add_line(batch, &name, 0, time);
    add_line(batch, &name, sample->value, time);
    if (batch->failed) {
        buffer_truncate(batch, start);
        return false;
    }
    if (batch->size > self->plan.batch_size)
        emit(self, start);
    self->batch_values++;
    return true;
}

static bool send_round(void *sink, const struct round *round, struct error *err)
{
    struct line_sink *self = sink;
    char seconds[24];

    snprintf(seconds, sizeof seconds, "%" PRId64, round->time_ns / NS_PER_SECOND);
    struct text time = text_from(seconds);

    name_cache_begin(self->names, round);
    for (size_t i = 0; i < round->sample_count; i++) {
        if (sample_has_value(&round->samples[i]) && !add_sample(self, &round->samples[i], time))
            self->own.values_dropped++;
    }
    emit(self, self->batch.size);
    if (self->link)
        link_end_round(self->link);
    if (self->echo && (fflush(self->echo) != 0 || ferror(self->echo)))
        return error_errno(err, errno, "cannot print the lines for %s", self->plan.name);
    return true;
}

static struct sink_health health_of(const void *sink)
{
    const struct line_sink *self = sink;
    struct sink_health health = self->own;

    if (self->link) {
        health = link_health(self->link);
        health.values_dropped += self->own.values_dropped;
    }
    return health;
}

static void close_sink(void *sink)
{
    struct line_sink *self = sink;

    if (!self)
        return;
    link_close(self->link);
    name_cache_free(self->names);
    buffer_release(&self->batch);
    free(self);
}

static void keep_affixes(struct line_sink *self)
{
    struct line_options *options = &self->plan.options;
    const char **affixes[] = {&options->prefix, &options->timer_prefix, &options->timer_suffix};

    for (size_t i = 0; i < COUNT_OF(affixes); i++) {
        if (!*affixes[i])
            continue;
        snprintf(self->affixes[i], sizeof self->affixes[i], "%s", *affixes[i]);
        *affixes[i] = self->affixes[i];
    }
}

static struct link *open_link(const struct line_plan *plan, const struct sink_context *context)
{
    const struct link_options options = {
        .name = plan->name,
        .host = plan->host,
        .port = plan->port,
        .transport = plan->protocol->is_stream ? &tcp_transport : &udp_transport,
        .queue_size = plan->queue_size ? (size_t)plan->queue_size : DEFAULT_QUEUE_SIZE,
        .max_age_ms = plan->protocol->has_timestamps ? 0 : UNTIMED_MAX_AGE_MS,
        .batch_size = (size_t)plan->batch_size,
        .max_queue_size = plan->queue_size ? (size_t)plan->queue_size : MAX_GROWN_QUEUE_SIZE,
    };

    return link_open(&options, context);
}

static void *open_sink(const void *options, const struct sink_context *context, struct error *err)
{
    struct line_sink *self = calloc(1, sizeof *self);

    if (self) {
        struct line_plan *plan = &self->plan;

        *plan = *(const struct line_plan *)options;
        plan->options.is_replay = context->is_replay;
        keep_affixes(self);
        self->echo = context->echo;
        /* A full batch, and the lines of the value that overfills it. */
        self->batch.limit = MAX_PACKET_SIZE + 4 * NAME_MAX_SIZE;
        self->names = name_cache_new(plan->protocol, &plan->options, context->log, plan->name);
        self->link = context->is_dry_run ? NULL : open_link(plan, context);
        if (self->names && (self->link || context->is_dry_run))
            return self;
    }
    close_sink(self);
    error_no_memory(err);
    return NULL;
}

static const struct sink_class line_sink_class = {open_sink, send_round, health_of, close_sink};

static bool read_address(struct settings *settings, const struct destination *destination,
                         struct line_plan *plan)
{
    struct url url = destination->url;
    struct buffer name = {.limit = MAX_ADDRESS_BYTES};
    const char *fault = url.host.size == 0  ? "needs a host"
                        : url.has_user      ? "takes no user or password"
                        : url.path.size > 1 ? "takes no path"
                                            : NULL;

    if (fault)
        return settings_mistake(settings, destination->origin,
                                "url: %.*s %s; expected %.*s://HOST[:%u][?OPTION=VALUE&…]",
                                TEXT_ARGS(url.scheme), fault, TEXT_ARGS(url.scheme),
                                plan->protocol->port);
    if (url.port == 0)
        url.port = plan->protocol->port;
    plan->port = url.port;
    url_add_address(&name, &url);
    snprintf(plan->name, sizeof plan->name, "%s", buffer_string(&name));
    snprintf(plan->host, sizeof plan->host, "%.*s", TEXT_ARGS(url.host));
    buffer_release(&name);
    return true;
}

static bool read_options(struct settings *settings, const struct setting *map,
                         struct line_plan *plan)
{
    static const struct option_def for_all[] = {
        {"prefix", OPTION_TEXT, offsetof(struct line_plan, options.prefix), .max = LINE_MAX_PREFIX},
        {"queue_size", OPTION_SIZE, offsetof(struct line_plan, queue_size), MIN_QUEUE_SIZE,
         MAX_QUEUE_SIZE},
        {NULL},
    };
    static const struct option_def for_datagrams[] = {
        {"packet_size", OPTION_SIZE, offsetof(struct line_plan, batch_size), MIN_PACKET_SIZE,
         MAX_PACKET_SIZE},
        {NULL},
    };
    struct option_group groups[3] = {{for_all, plan}};
    size_t count = 1;

    if (!plan->protocol->is_stream)
        groups[count++] = (struct option_group){for_datagrams, plan};
    if (plan->protocol->options)
        groups[count++] = (struct option_group){plan->protocol->options, &plan->options};
    return options_read(settings, map, groups, count);
}

bool line_sink_read(const void *line_protocol, struct settings *settings,
                    const struct destination *destination, struct sink_plan *plan)
{
    struct line_plan *own = settings_allocate(settings, sizeof *own);

    if (!own)
        return false;
    own->protocol = line_protocol;
    own->batch_size = own->protocol->is_stream ? STREAM_BATCH_SIZE : DEFAULT_PACKET_SIZE;
    plan->sink_class = &line_sink_class;
    plan->options = own;
    plan->name = own->name;

    bool is_right = read_address(settings, destination, own);
    is_right &= read_options(settings, destination->options, own);
    if (own->protocol->has_timestamps || own->options.has_timestamps)
        plan->timing = own->protocol->is_stream ? SINK_TIMED : SINK_TIMED_UNCONFIRMED;
    return is_right;
}
