/* A link is in one of these states, and its one timer belongs to the state:
 *
 *     resolving    no address is known; the timer is the lookup's deadline
 *     connecting   there is a connection that is not yet up; the timer is its deadline
 *     up           no timer
 *     waiting      no connection; the timer starts the next try
 *
 * Once an address is known, lookups go on beside all that, and one that fails changes nothing. */
#include "sinks/delivery/link.h"

#include "base/fault.h"
#include "sinks/delivery/backlog.h"
#include "sinks/delivery/resolver.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_PAUSE_MS = 100,
    MAX_PAUSE_MS = 2000,
    TRY_TIMEOUT_MS = 5000,
    RESOLVE_EVERY_MS = 60000,
    RESOLVE_AFTER_FAILURE_MS = 5000,
    /* A write succeeds whether or not anybody takes it; the refusal comes later, and hosts send
     * only about one a second. So a connection counts as good once it has lasted this long. */
    PROOF_MS = 1500,
};

struct link {
    uv_loop_t *loop;
    struct log *log;
    const struct transport *transport;
    uint64_t max_age_ms;
    uv_timer_t timer;
    uv_timer_t flush_deadline;
    bool is_closing;

    struct resolver *resolver; /* NULL for a host that is an address */
    uint64_t asked_ms;
    struct addresses addresses;
    size_t position;         /* of the address that is in use, or next */
    size_t failed_addresses; /* since the last pause or good round */
    uint64_t pause_ms;

    struct connection *connection;
    bool is_up;
    uint64_t up_since_ms;
    uint64_t sent_before_up; /* values */

    struct backlog backlog;
    uint32_t held_values, held_bytes; /* of the batch that the connection is still writing */
    struct sink_health health;        /* without the backlog's share */
    struct sink_health last_round;
    struct fault fault;
    char name[];
};

static void on_pause_over(uv_timer_t *timer);

struct sink_health link_health(const struct link *link)
{
    struct sink_health health = link->health;

    health.values_queued = link->backlog.values + link->held_values;
    health.values_dropped += link->backlog.values_dropped;
    return health;
}

static void disconnect(struct link *self)
{
    connection_close(self->connection);
    self->connection = NULL;
    self->is_up = false;
    /* Part of it may have gone, and the next connection must start at the start of a line. */
    self->health.values_dropped += self->held_values;
    self->held_values = self->held_bytes = 0;
}

static void resolve_if_older(struct link *self, uint64_t age_ms)
{
    if (!self->resolver || uv_now(self->loop) - self->asked_ms < age_ms)
        return;
    self->asked_ms = uv_now(self->loop);
    resolver_ask(self->resolver);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct link *self = timer->data;

    if (timer == (uv_handle_t *)&self->timer)
        uv_close((uv_handle_t *)&self->flush_deadline, on_timer_closed);
    else
        free(self);
}

static void finish(uv_timer_t *flush_deadline)
{
    struct link *self = flush_deadline->data;

    disconnect(self);
    resolver_free(self->resolver);
    backlog_release(&self->backlog);

    uint64_t lost = link_health(self).values_dropped;
    if (lost > 0)
        log_say(self->log, LOG_LEVEL_WARNING, "%s: %" PRIu64 " %s not delivered", self->name, lost,
                lost == 1 ? "value was" : "values were");
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

/* From the loop, so that no caller has the link taken from under it. */
static void finish_soon(struct link *self)
{
    if (self->is_closing)
        uv_timer_start(&self->flush_deadline, finish, 0, 0);
}

/* Nothing is left to try for now. */
static void pause_after(struct link *self, const char *cause)
{
    self->health.errors++;
    fault_raise(&self->fault, self->log, self->name, cause);
    uv_timer_start(&self->timer, on_pause_over, self->pause_ms, 0);
    self->pause_ms = self->pause_ms * 2 < MAX_PAUSE_MS ? self->pause_ms * 2 : MAX_PAUSE_MS;
    self->failed_addresses = 0;
    finish_soon(self);
}

static void fail(struct link *self, int error)
{
    struct error cause;

    error_format(&cause, "cannot %s: %s", self->is_up ? "send" : "connect",
                 error == UV_EOF ? "the receiver closed the connection" : uv_strerror(error));
    disconnect(self);
    self->position = (self->position + 1) % self->addresses.count;
    if (++self->failed_addresses < self->addresses.count) {
        log_say(self->log, LOG_LEVEL_DEBUG, "%s: %s; trying its next address", self->name,
                cause.message);
        uv_timer_start(&self->timer, on_pause_over, 0, 0);
        return;
    }
    resolve_if_older(self, RESOLVE_AFTER_FAILURE_MS);
    pause_after(self, cause.message);
}

static void count_held_as_sent(struct link *self)
{
    self->health.values_sent += self->held_values;
    self->health.bytes_sent += self->held_bytes;
    self->held_values = self->held_bytes = 0;
}

static void write_some(struct link *self)
{
    uv_buf_t batches[CONNECTION_MAX_BATCHES];
    unsigned count = 0;

    for (struct batch *batch = self->backlog.oldest; batch && count < COUNT_OF(batches);
         batch = batch->next)
        batches[count++] = uv_buf_init(batch->data, batch->size);

    int taken = connection_write(self->connection, batches, count);
    if (taken < 0)
        fail(self, taken);
    for (int i = 1; i <= taken; i++) {
        self->held_values = self->backlog.oldest->values;
        self->held_bytes = self->backlog.oldest->size;
        backlog_pop(&self->backlog);
        if (i < taken || self->connection->is_ready)
            count_held_as_sent(self);
    }
}

static void write_all(struct link *self)
{
    if (self->max_age_ms > 0)
        backlog_expire(&self->backlog, self->max_age_ms, uv_now(self->loop));
    while (self->backlog.oldest && self->connection && self->connection->is_ready)
        write_some(self);
    if (link_health(self).values_queued == 0)
        finish_soon(self);
}

static void on_connection(void *context, int error)
{
    struct link *self = context;

    if (error) {
        fail(self, error);
        return;
    }
    if (!self->is_up) {
        uv_timer_stop(&self->timer);
        self->is_up = true;
        self->up_since_ms = uv_now(self->loop);
        self->sent_before_up = self->health.values_sent;
    }
    count_held_as_sent(self);
    write_all(self);
}

static void on_deadline(uv_timer_t *timer)
{
    struct link *self = timer->data;

    if (self->connection)
        fail(self, UV_ETIMEDOUT);
    else
        pause_after(self, "cannot resolve the host: the lookup does not end");
}

static void try_next(struct link *self)
{
    uv_timer_start(&self->timer, on_deadline, TRY_TIMEOUT_MS, 0);
    if (self->addresses.count == 0) {
        resolve_if_older(self, 0);
        return;
    }

    int error = connection_open(&self->connection, self->transport, self->loop,
                                &self->addresses.items[self->position].any, on_connection, self);
    if (error || self->connection->is_ready)
        on_connection(self, error);
}

static void on_pause_over(uv_timer_t *timer)
{
    try_next(timer->data);
}

static void on_resolved(void *context, const struct addresses *found, const struct error *err)
{
    struct link *self = context;

    if (!found) {
        if (self->addresses.count == 0)
            pause_after(self, err->message);
        else
            log_say(self->log, LOG_LEVEL_DEBUG, "%s: %s", self->name, err->message);
        return;
    }

    size_t position = self->addresses.count > 0
                          ? addresses_find(found, &self->addresses.items[self->position])
                          : found->count;
    self->addresses = *found;
    self->position = position % found->count;
    if (position == found->count) { /* the first answer, or the host has moved */
        self->failed_addresses = 0;
        disconnect(self);
        try_next(self);
    }
}

struct link *link_open(const struct link_options *options, const struct sink_context *context)
{
    size_t name_size = strlen(options->name) + 1;
    struct link *self = malloc(sizeof *self + name_size);

    if (!self)
        return NULL;
    *self = (struct link){context->loop,
                          context->log,
                          options->transport,
                          options->max_age_ms,
                          .pause_ms = FIRST_PAUSE_MS,
                          .backlog = {.limit = options->queue_size}};
    memcpy(self->name, options->name, name_size);
    if (!addresses_parse(&self->addresses, options->host, options->port)) {
        self->resolver =
            resolver_new(context->workers, options->host, options->port, on_resolved, self);
        if (!self->resolver) {
            free(self);
            return NULL;
        }
    }
    uv_timer_init(self->loop, &self->timer);
    uv_timer_init(self->loop, &self->flush_deadline);
    self->timer.data = self->flush_deadline.data = self;
    uv_update_time(self->loop);
    try_next(self);
    return self;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    link->is_closing = true;
    uv_update_time(link->loop);
    uv_timer_start(&link->flush_deadline, finish, SINK_FLUSH_MS, 0);
    write_all(link);
    if (!link->connection && link->backlog.oldest) /* do not sit out a pause */
        try_next(link);
}

void link_add(struct link *link, struct text batch, uint32_t values)
{
    /* A round of any size passes through a short queue, as long as the receiver keeps up. */
    if (link->backlog.count >= CONNECTION_MAX_BATCHES ||
        !backlog_has_room(&link->backlog, batch.size))
        write_all(link);
    backlog_push(&link->backlog, batch, values, uv_now(link->loop));
}

/* Whether this round's write went well, on a connection where an earlier one drew no refusal. */
static bool is_proven(const struct link *self)
{
    return self->is_up && uv_now(self->loop) - self->up_since_ms >= PROOF_MS &&
           self->sent_before_up < self->last_round.values_sent &&
           self->last_round.values_sent < self->health.values_sent;
}

void link_end_round(struct link *link)
{
    write_all(link);
    resolve_if_older(link, RESOLVE_EVERY_MS);

    struct sink_health health = link_health(link);
    if (health.values_dropped > link->last_round.values_dropped) {
        fault_raise(&link->fault, link->log, link->name,
                    "values are not taken as fast as they come; dropping the oldest");
    } else if (is_proven(link)) {
        fault_clear(&link->fault, link->log, link->name);
        link->pause_ms = FIRST_PAUSE_MS;
        link->failed_addresses = 0;
    }
    link->last_round = health;
}
