#include "web/site.h"

#include "base/fault.h"
#include "web/address.h"
#include "web/routes.h"

#include <stdlib.h>

/* Rounds have stopped when there has been none for this many intervals, and then some. */
enum { MISSED_INTERVALS = 3, GRACE_MS = 2000 };

struct site_options {
    struct address address;
    char name[128];
    enum metric_names names;
    uint64_t patience_ms;
};

struct site {
    struct site_options options;
    struct sink_context context;
    struct metric_table *table; /* made for the first round that needs it */
    uint64_t dropped_before;    /* by former tables */
    struct fault memory;
    struct board *board;

    /* All NULL in a dry run. */
    struct gzip *gzip;
    struct routes *routes;
    struct server *server;

    /* For printing. */
    struct snapshot echo;
    struct buffer echo_text;
};

static void close_site(void *sink)
{
    struct site *self = sink;

    server_close(self->server);
    routes_free(self->routes);
    gzip_close(self->gzip);
    board_free(self->board);
    metric_table_free(self->table);
    snapshot_release(&self->echo);
    buffer_release(&self->echo_text);
    free(self);
}

static bool start_server(struct site *self, struct error *err)
{
    struct log *log = self->context.log;
    struct error cause;

    self->gzip = gzip_open(&cause);
    if (!(self->routes = routes_new(self->board, self->gzip)))
        return error_no_memory(err);
    self->server = server_open(&self->options.address.socket.any, routes_answer, self->routes, err);
    if (!self->server)
        return false;
    if (!self->gzip)
        log_say(log, LOG_LEVEL_WARNING, "%s: serving without gzip: %s", self->options.name,
                cause.message);
    log_say(log, LOG_LEVEL_INFO, "serving %s", self->options.name);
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
    board_promise(self->board, self->options.patience_ms);
}

static void post(void *sink, const struct round *round)
{
    struct site *self = sink;
    struct log *log = self->context.log;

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

static bool send_round(void *sink, const struct round *round, struct error *err)
{
    struct site *self = sink;
    FILE *echo = self->context.echo;

    post(self, round);
    if (!echo || !self->table || !snapshot_take(&self->echo, self->table))
        return true;
    snapshot_write(&self->echo, EXPOSITION_TEXT, &self->echo_text, print_piece, echo);
    print_piece(echo, &self->echo_text);
    return fflush(echo) == 0 || !self->context.is_dry_run ||
           error_set(err, "cannot write to standard output");
}

static struct sink_health health_of(const void *sink)
{
    const struct site *self = sink;
    struct sink_health health = {.values_dropped = self->dropped_before};

    if (self->table)
        health.values_dropped += metric_table_counts(self->table).dropped;
    if (self->server) {
        struct server_counts counts = server_counts(self->server);

        health.values_sent = routes_values_served(self->routes);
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
    snprintf(options->name, sizeof options->name, "http://%s/metrics", options->address.text);
    options->names = serving->names;
    options->patience_ms = MISSED_INTERVALS * serving->interval_ms + GRACE_MS;

    /* The server stays open through a reload as long as its address is the same. */
    *entry = (struct setting){SETTING_TEXT, "listen", options->address.text, listen->origin};
    *plan = (struct sink_plan){&site_class, options, options->name, entry};
    return true;
}
