#include "web/site.h"

#include "web/page.h"
#include "web/router.h"
#include "web/server.h"

#include <stdlib.h>

/* Rounds have stopped when there has been none for this many intervals, and then some. */
enum { MISSED_INTERVALS = 3, GRACE_MS = 2000 };
enum { MAX_URL_BYTES = 128, SAFE_TOKEN_BYTES = 16 };

struct site_options {
    struct address address;
    char name[128];
    enum metric_names names;
    uint64_t patience_ms;
    struct gate_token token;
    const struct viewing *viewing; /* NULL under `run` */
};

struct site {
    struct site_options options;
    struct sink_context context;
    struct metric_table *table; /* made for the first round that needs it */
    uint64_t dropped_before;    /* by former tables */
    struct fault memory;
    struct mishap cutoff;
    struct fault listening;
    struct board *board;

    /* All NULL in a dry run. */
    struct router router; /* whose parts are the site's */
    struct server *server;

    /* For a dry run, which prints what a scrape would get. */
    struct snapshot echo;
    struct buffer echo_text;
};

static void close_site(void *sink)
{
    struct site *self = sink;

    server_close(self->server);
    router_release(&self->router);
    api_close(self->router.api);
    gate_free(self->router.gate);
    scrapes_free(self->router.scrapes);
    gzip_close(self->router.gzip);
    board_free(self->board);
    metric_table_free(self->table);
    snapshot_release(&self->echo);
    buffer_release(&self->echo_text);
    free(self);
}

static bool open_router(struct site *self, struct error *err)
{
    const struct site_options *options = &self->options;
    const struct viewing *viewing = options->viewing;
    struct api_setup setup = {self->context.loop, ABOUT_RUN, self->context.agent};
    struct router *router = &self->router;

    if (viewing) {
        setup.mode = viewing->file ? ABOUT_FILE : ABOUT_VIEW;
        setup.file = viewing->file;
    } else if (!(router->scrapes = scrapes_new(self->board, router->gzip))) {
        return error_no_memory(err);
    }
    router->gate = gate_new(address_is_loopback(&options->address), &options->token,
                            viewing ? &viewing->ticket : &(struct gate_token){0});
    if (!router->gate)
        return error_no_memory(err);
    return (router->api = api_open(&setup, err)) != NULL;
}

static void announce(struct site *self)
{
    const struct site_options *options = &self->options;
    struct log *log = self->context.log;
    struct buffer url = {.limit = MAX_URL_BYTES};
    bool has_token = options->token.text[0] != '\0';

    address_add_url(&url, &options->address, server_port(self->server));
    if (options->viewing) {
        options->viewing->on_serving(options->viewing, buffer_string(&url), log);
    } else {
        log_say(log, LOG_LEVEL_INFO, "serving %s", options->name);
        if (page_html().size > 0 && (has_token || address_is_loopback(&options->address)))
            log_say(log, LOG_LEVEL_INFO, "the page is at %s%s", buffer_string(&url),
                    has_token ? "?token= followed by the config's token" : "");
    }
    buffer_release(&url);
}

static bool start_server(struct site *self, struct error *err)
{
    struct error cause;

    self->router.gzip = gzip_open(&cause);
    if (!open_router(self, err))
        return false;
    self->server =
        server_open(&self->options.address.socket.any, router_answer, &self->router, err);
    if (!self->server)
        return false;
    if (!self->router.gzip)
        log_say(self->context.log, LOG_LEVEL_WARNING, "%s: serving without gzip: %s",
                self->options.name, cause.message);
    announce(self);
    return true;
}

static void *open_site(const void *options, const struct sink_context *context, struct error *err)
{
    struct site *self = malloc(sizeof *self);

    error_no_memory(err);
    if (!self)
        return NULL;
    *self = (struct site){*(const struct site_options *)options, *context, .board = board_new(),
                          .echo_text = {.limit = SNAPSHOT_MAX_TEXT_BYTES}};
    if (self->board && (context->is_dry_run || start_server(self, err)))
        return self;
    close_site(self);
    return NULL;
}

static void renew_site(void *sink, const void *options)
{
    struct site *self = sink;
    const struct site_options *renewed = options;

    if (self->table && renewed->names != self->options.names) {
        self->dropped_before += metric_table_counts(self->table).dropped;
        metric_table_free(self->table);
        self->table = NULL;
        snapshot_release(&self->echo);
        board_change_table(self->board);
    }
    self->options = *renewed;
    if (self->server)
        gate_set_token(self->router.gate, &renewed->token);
    board_promise(self->board, self->options.patience_ms);
}

static void post(void *sink, const struct round *round)
{
    struct site *self = sink;
    struct log *log = self->context.log;

    if (self->options.viewing)
        return;
    if (!self->table)
        self->table = metric_table_new(
            &(struct metric_table_setup){self->options.names, .encode = snapshot_encode, .log = log,
                                         .subject = self->options.name});
    if (self->table)
        metric_table_update(self->table, round);
    board_promise(self->board, self->options.patience_ms);
    if (self->table && board_post(self->board, self->table))
        fault_clear(&self->memory, log, self->options.name);
    else
        fault_raise(&self->memory, log, self->options.name, "out of memory");
}

static void print_piece(void *context, struct buffer *text)
{
    fwrite(buffer_string(text), 1, text->size, context);
    buffer_truncate(text, 0);
}

static bool print_metrics(struct site *self, struct error *err)
{
    FILE *echo = self->context.echo;

    if (!echo || !self->table || !snapshot_take(&self->echo, self->table))
        return true;
    snapshot_write(&self->echo, EXPOSITION_TEXT, &self->echo_text, print_piece, echo);
    print_piece(echo, &self->echo_text);
    return fflush(echo) == 0 || error_set(err, "cannot write to standard output");
}

static void mind_server(struct site *self)
{
    int failure = server_counts(self->server).failure;
    const char *cutoff = server_take_cutoff(self->server);
    struct error cause;

    /* It is not logged, since any client could fill the log. */
    if (cutoff)
        mishap_note(&self->cutoff, "a client was cut off", cutoff);
    if (failure == 0) {
        fault_clear(&self->listening, self->context.log, self->options.name);
        return;
    }
    error_format(&cause, "cannot take connections: %s", uv_strerror(failure));
    fault_raise(&self->listening, self->context.log, self->options.name, cause.message);
}

static bool send_round(void *sink, const struct round *round, struct error *err)
{
    struct site *self = sink;

    post(self, round);
    if (self->context.is_dry_run)
        return print_metrics(self, err);
    mind_server(self);
    api_send(self->router.api, round);
    return true;
}

static struct sink_health health_of(const void *sink)
{
    const struct site *self = sink;
    struct sink_health health = {
        .values_dropped = self->dropped_before,
        .last_error =
            mishap_later(mishap_later(&self->listening.last, &self->memory.last), &self->cutoff)};

    if (self->table)
        health.values_dropped += metric_table_counts(self->table).dropped;
    if (self->server) {
        struct server_counts counts = server_counts(self->server);

        health.values_sent = self->router.scrapes ? scrapes_values_served(self->router.scrapes) : 0;
        health.bytes_sent = counts.bytes_sent;
        health.errors = counts.errors;
    }
    return health;
}

static const struct sink_class site_class = {
    .open = open_site,
    .send = send_round,
    .health = health_of,
    .close = close_site,
    .prime = post,
    .renew = renew_site,
};

static bool read_token(struct settings *settings, const struct setting *setting,
                       struct gate_token *token)
{
    struct text text = text_trim(text_from(setting->text));
    struct error err;

    if (!token_parse(text, token, &err))
        return settings_mistake(settings, setting->origin, "token: %s", err.message);
    if (text.size < SAFE_TOKEN_BYTES)
        settings_warning(settings, setting->origin,
                         "token: one of fewer than %d characters can be guessed", SAFE_TOKEN_BYTES);
    return true;
}

bool site_read(struct settings *settings, const struct serving *serving, struct sink_plan *plan)
{
    struct site_options *options = settings_allocate(settings, sizeof *options);
    struct setting *entry = settings_allocate(settings, sizeof *entry);
    const struct setting *listen = serving->listen;
    struct error err;

    if (!options || !entry)
        return false;
    if (!address_parse(text_trim(text_from(listen->text)), &options->address, &err))
        return settings_mistake(settings, listen->origin, "%s%s",
                                origin_is_flag(listen->origin) ? "" : "listen: ", err.message);
    if (serving->token && !read_token(settings, serving->token, &options->token))
        return false;
    snprintf(options->name, sizeof options->name, "http://%s/metrics", options->address.text);
    options->names = serving->names;
    options->patience_ms = MISSED_INTERVALS * serving->interval_ms + GRACE_MS;

    /* The server stays open through a reload as long as its address is the same. */
    *entry = (struct setting){SETTING_TEXT, "listen", options->address.text, listen->origin};
    *plan = (struct sink_plan){&site_class, options, options->name, entry};
    return true;
}

bool site_plan_view(struct settings *settings, const struct viewing *viewing,
                    struct sink_plan *plan)
{
    struct site_options *options = settings_allocate(settings, sizeof *options);

    if (!options)
        return false;
    *options = (struct site_options){viewing->address, "the page", .token = viewing->token,
                                     .viewing = viewing};
    if (address_port(&viewing->address) != 0)
        snprintf(options->name, sizeof options->name, "http://%s/", viewing->address.text);
    *plan = (struct sink_plan){&site_class, options, options->name};
    return true;
}
