#include "sinks/http/http_sink.h"

#include "sinks/delivery/courier.h"
#include "sinks/http/http_options.h"

#include <errno.h>
#include <stdlib.h>

struct http_plan {
    const struct http_protocol *protocol;
    void *own_options;
    struct http_options options;
    char name[COURIER_MAX_NAME];
};

struct http_sink {
    const struct http_protocol *protocol;
    char name[COURIER_MAX_NAME];
    FILE *echo;
    void *encoder;
    struct courier *courier; /* NULL in a dry run */
    struct sink_health own;  /* what never reached a courier */
};

void http_sink_add(struct http_sink *sink, struct bytes batch, uint32_t values)
{
    if (sink->courier) {
        courier_add(sink->courier, batch, values);
    } else {
        sink->own.values_sent += values;
        sink->own.bytes_sent += batch.size;
    }
}

void http_sink_drop(struct http_sink *sink, uint64_t values)
{
    sink->own.values_dropped += values;
}

FILE *http_sink_echo(const struct http_sink *sink)
{
    return sink->echo;
}

void http_sink_hide(struct http_sink *sink, struct text secret)
{
    if (sink->courier)
        courier_hide(sink->courier, secret);
}

static bool send_round(void *sink, const struct round *round, struct error *err)
{
    struct http_sink *self = sink;

    self->protocol->encode(self->encoder, round);
    if (self->courier)
        courier_end_round(self->courier);
    if (self->echo && (fflush(self->echo) != 0 || ferror(self->echo)))
        return error_errno(err, errno, "cannot print the lines for %s", self->name);
    return true;
}

static struct sink_health health_of(const void *sink)
{
    const struct http_sink *self = sink;
    struct sink_health health = self->own;

    if (self->courier) {
        health = courier_health(self->courier);
        health.values_dropped += self->own.values_dropped;
    }
    if (self->protocol->values_held)
        health.values_held = self->protocol->values_held(self->encoder);
    health.values_queued += health.values_held;
    return health;
}

static bool finish_sink(void *sink, struct error *err)
{
    struct http_sink *self = sink;

    (void)err;
    if (self->protocol->flush)
        self->protocol->flush(self->encoder);
    if (self->courier)
        courier_end_round(self->courier);
    return true;
}

static void close_sink(void *sink)
{
    struct http_sink *self = sink;

    if (!self)
        return;
    if (self->encoder)
        self->protocol->close(self->encoder);
    if (self->echo)
        fflush(self->echo);
    courier_close(self->courier);
    free(self);
}

static void *open_sink(const void *options, const struct sink_context *context, struct error *err)
{
    const struct http_plan *plan = options;
    const struct courier_options courier = {plan->name, &plan->options.endpoint,
                                            &plan->protocol->rules,
                                            (size_t)plan->options.queue_size};
    struct http_sink *self = calloc(1, sizeof *self);

    if (self) {
        self->protocol = plan->protocol;
        memcpy(self->name, plan->name, sizeof self->name);
        self->echo = context->echo;
        self->courier = context->is_dry_run ? NULL : courier_open(&courier, context);
        if (self->courier || context->is_dry_run)
            self->encoder = plan->protocol->open(plan->own_options, self, context->log, self->name);
        if (self->encoder)
            return self;
    }
    close_sink(self);
    error_no_memory(err);
    return NULL;
}

static const struct sink_class http_sink_class = {open_sink, send_round, health_of, close_sink,
                                                  .finish = finish_sink};

/* The scheme, and the address where it has one. Some services take their token in the path. */
static void name_plan(struct http_plan *plan, const struct url *url)
{
    struct buffer name = {.limit = HTTP_MAX_URL};

    if (url->host.size > 0)
        url_add_address(&name, url);
    else
        buffer_add(&name, url->scheme);
    snprintf(plan->name, sizeof plan->name, "%s", buffer_string(&name));
    buffer_release(&name);
}

static bool complete_url(struct settings *settings, struct origin origin,
                         const struct http_protocol *protocol, struct url *url)
{
    if (!url->is_http)
        return url->host.size == 0 ||
               settings_mistake(settings, origin, "url: %.*s takes no address; write it alone",
                                TEXT_ARGS(url->scheme));
    if (url->port == 0)
        url->port = protocol->port;
    url->port = url_http_port(url);
    if (url->path.size == 0)
        url->path = text_from(protocol->path);
    return url->host.size > 0 ||
           settings_mistake(settings, origin,
                            "url: %.*s needs a host; expected %.*s://HOST[:PORT][/PATH]",
                            TEXT_ARGS(url->scheme), TEXT_ARGS(url->scheme));
}

bool http_sink_read(const void *http_protocol, struct settings *settings,
                    const struct destination *destination, struct sink_plan *plan)
{
    const struct http_protocol *protocol = http_protocol;
    struct http_plan *own = settings_allocate(settings, sizeof *own);
    struct url url = destination->url;
    const char *chosen = NULL;
    struct error err;

    if (!own || !(own->own_options = settings_allocate(settings, protocol->options_size + 1)) ||
        !complete_url(settings, destination->origin, protocol, &url))
        return false;
    own->protocol = protocol;
    name_plan(own, &url);
    plan->sink_class = &http_sink_class;
    plan->options = own;
    plan->name = own->name;
    plan->timing = SINK_TIMED;

    if (!http_options_read(settings, destination,
                           (struct option_group){protocol->options, own->own_options},
                           protocol->rules.headers, &own->options) ||
        (protocol->check && !protocol->check(own->own_options, settings, destination, &chosen)))
        return false;
    plan->account = protocol->account ? protocol->account(own->own_options) : url.path;
    if (chosen && !(url_parse(text_from(chosen), &url, &err) && url.is_http))
        return settings_mistake(settings, destination->origin,
                                "%s: expected an endpoint such as https://HOST[:PORT][/PATH]",
                                own->name);
    return http_options_aim(settings, destination->origin, &url, &own->options);
}
