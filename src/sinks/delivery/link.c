/* A link is in one of these states, and its one timer belongs to the state:
 *
 *     resolving    no address is known; the timer is the lookup's deadline
 *     connecting   there is a connection that is not yet up; the timer is its deadline
 *     up           with a spool, the timer looks whether the peer confirms what is written;
 *                  over UDP, it is the pause between bursts
 *     waiting      no connection; the timer starts the next try
 *
 * Once an address is known, lookups go on beside all that, and one that fails changes nothing.
 *
 * A stream's receiver acknowledges nothing, and a break loses whatever the two systems' buffers
 * held, however long ago it was written. So the queue keeps more than those hold, and it is all
 * sent again on the next connection. */
#include "sinks/delivery/link.h"

#include "base/fault.h"
#include "sinks/delivery/bursts.h"
#include "sinks/delivery/queue.h"
#include "sinks/delivery/resolver.h"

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
    MIN_RECENT_BYTES = 1 << 20,
    CONFIRM_MS = 500, /* a peer that has not confirmed a write by then may be dead */
    CONFIRM_POLL_MS = 5,
    REPLAY_RECENT_BYTES = 16 << 20, /* a replay does fill both systems' buffers */
};

struct link {
    uv_loop_t *loop;
    struct log *log;
    const struct transport *transport;
    bool is_spooled;
    bool is_replay;
    uv_timer_t timer;
    uv_timer_t flush_deadline;
    bool is_closing;
    uint64_t closing_ms;

    struct resolver *resolver; /* NULL for a host that is an address */
    uint64_t asked_ms;
    struct addresses addresses;
    size_t position;         /* of the address that is in use, or next */
    size_t failed_addresses; /* since the last pause or good round */
    uint64_t pause_ms;

    struct connection *connection;
    bool is_up;
    uint64_t up_since_ms;
    bool is_doubted; /* it has failed or stalled, and not been proven since */

    /* On this connection. */
    uint64_t bytes_written;
    uint64_t bytes_at_last_round;
    uint64_t bytes_awaited; /* those whose confirmation the timer looks for */
    bool is_stalled;

    struct queue *queue;
    size_t held_bytes;  /* of the batch that the connection is still writing, which is taken */
    size_t pushes;      /* since the last write */
    size_t round_bytes; /* of the queue's */
    size_t max_queue_size;
    struct bursts bursts; /* over UDP */
    uint64_t errors;
    uint64_t overflow;      /* at the last round */
    bool has_told_of_drops; /* since the fault was raised */
    struct fault fault;
    char name[];
};

static void on_pause_over(uv_timer_t *timer);

static void doubt(struct link *self)
{
    self->is_doubted = true;
    queue_set_flowing(self->queue, false);
}

static size_t unconfirmed_bytes(const struct link *self)
{
    return self->is_up && self->transport->unconfirmed
               ? self->transport->unconfirmed(self->connection)
               : 0;
}

struct sink_health link_health(const struct link *link)
{
    struct sink_health health = queue_health(link->queue);

    health.errors = link->errors;
    health.last_error = mishap_later(health.last_error, &link->fault.last);
    if (link->is_replay && !health.is_delivering)
        health.is_delivering = unconfirmed_bytes(link) > 0;
    return health;
}

static void disconnect(struct link *self)
{
    connection_close(self->connection);
    self->connection = NULL;
    self->is_up = false;
    self->held_bytes = 0;
    self->bytes_written = self->bytes_at_last_round = 0;
    self->is_stalled = false;
    queue_rewind(self->queue);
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

    bool is_confirmed = unconfirmed_bytes(self) == 0;

    if (!is_confirmed && uv_now(self->loop) - self->closing_ms < SINK_FLUSH_MS) {
        uv_timer_start(flush_deadline, finish, CONFIRM_POLL_MS, 0);
        return;
    }
    if (!is_confirmed || self->is_doubted)
        queue_rewind(self->queue);
    connection_close(self->connection);
    resolver_free(self->resolver);
    queue_close(self->queue);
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
    self->errors++;
    doubt(self);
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
    if (self->addresses.is_cut)
        error_prefix(&cause, "its addresses past the limit of %d are not tried",
                     RESOLVER_MAX_ADDRESSES);
    resolve_if_older(self, RESOLVE_AFTER_FAILURE_MS);
    pause_after(self, cause.message);
}

/* The oldest batches, but no more than that many. Returns how many went. */
static size_t write_some(struct link *self, size_t max_count)
{
    uv_buf_t batches[CONNECTION_MAX_BATCHES];
    unsigned count = 0;

    if (!self->connection || !self->connection->is_ready)
        return 0;
    if (max_count > CONNECTION_MAX_BATCHES)
        max_count = CONNECTION_MAX_BATCHES;
    for (const struct batch *batch = queue_take(self->queue, max_count, SIZE_MAX); batch;
         batch = batch->next)
        batches[count++] = uv_buf_init((char *)batch->data, batch->size);
    if (count == 0)
        return 0;

    int taken = connection_write(self->connection, batches, count);
    if (taken < 0) {
        fail(self, taken);
        return 0;
    }

    size_t whole = (size_t)taken - !self->connection->is_ready;
    for (size_t i = 0; i < whole; i++)
        self->bytes_written += batches[i].len;
    queue_acknowledge_first(self->queue, whole);
    queue_put_back(self->queue);
    if (whole < (size_t)taken)
        self->held_bytes = queue_take(self->queue, 1, 0)->size;
    return (size_t)taken;
}

/* Returns how many batches went. */
static size_t write_up_to(struct link *self, size_t max_count)
{
    size_t count = 0;

    for (size_t more = 1; more > 0 && count < max_count; count += more)
        more = write_some(self, max_count - count);
    return count;
}

static void on_burst_due(uv_timer_t *timer);

/* A replay's rounds follow each other at once, so it pauses after a short burst too. */
static void write_burst(struct link *self)
{
    if (uv_is_active((uv_handle_t *)&self->timer))
        return;

    bool is_last_chance =
        self->is_closing && uv_now(self->loop) - self->closing_ms >= SINK_FLUSH_MS / 2;
    size_t count = write_up_to(self, is_last_chance ? SIZE_MAX : self->bursts.size);
    if (self->is_up && count >= (self->is_replay ? 1 : self->bursts.size)) {
        uv_update_time(self->loop);
        uv_timer_start(&self->timer, on_burst_due, self->bursts.pause_ms, 0);
    }
}

static bool is_stream(const struct link *self)
{
    return self->transport == &tcp_transport;
}

static void write_all(void *context)
{
    struct link *self = context;

    self->pushes = 0;
    if (is_stream(self))
        write_up_to(self, SIZE_MAX);
    else
        write_burst(self);
    if (queue_is_flushed(self->queue))
        finish_soon(self);
}

static void on_burst_due(uv_timer_t *timer)
{
    write_all(timer->data);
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
    }
    self->bytes_written += self->held_bytes;
    self->held_bytes = 0;
    queue_acknowledge(self->queue);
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

static struct queue *open_queue(struct link *self, const struct link_options *options,
                                const struct sink_context *context)
{
    size_t least_bytes = context->is_replay ? REPLAY_RECENT_BYTES : MIN_RECENT_BYTES;
    size_t recent_bytes =
        options->queue_size / 4 > least_bytes ? options->queue_size / 4 : least_bytes;
    const struct queue_options queue_options = {
        .name = options->name,
        .memory_bytes = options->queue_size,
        .max_age_ms = options->max_age_ms,
        .recent_bytes = is_stream(self) ? recent_bytes : 0,
        .is_spooled = is_stream(self),
        .on_ready = write_all,
        .context = self,
    };

    self->is_spooled = is_stream(self) && context->spool;
    self->is_replay = context->is_replay;
    self->max_queue_size = options->max_queue_size;
    self->bursts = self->is_replay ? bursts_for_replay() : bursts_for_rounds(options->batch_size);
    return queue_open(&queue_options, context);
}

struct link *link_open(const struct link_options *options, const struct sink_context *context)
{
    size_t name_size = strlen(options->name) + 1;
    struct link *self = malloc(sizeof *self + name_size);

    if (!self)
        return NULL;
    *self =
        (struct link){context->loop, context->log, options->transport, .pause_ms = FIRST_PAUSE_MS};
    memcpy(self->name, options->name, name_size);

    bool is_name = !addresses_parse(&self->addresses, options->host, options->port);
    if (is_name)
        self->resolver =
            resolver_new(context->workers, options->host, options->port, on_resolved, self);
    if ((is_name && !self->resolver) || !(self->queue = open_queue(self, options, context))) {
        resolver_free(self->resolver);
        free(self);
        return NULL;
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
    bursts_hurry(&link->bursts);
    uv_update_time(link->loop);
    link->closing_ms = uv_now(link->loop);
    uv_timer_start(&link->flush_deadline, finish, SINK_FLUSH_MS, 0);
    write_all(link);
    if (!link->connection && !queue_is_flushed(link->queue)) /* do not sit out a pause */
        try_next(link);
}

void link_add(struct link *link, struct text batch, uint32_t values)
{
    size_t max_size = link->max_queue_size;

    link->round_bytes += backlog_cost(batch.size);
    queue_widen(link->queue, link->round_bytes < max_size / 2 ? 2 * link->round_bytes : max_size);
    /* A round of any size passes through a short queue, as long as the receiver keeps up. */
    if (!queue_has_room(link->queue, batch.size))
        write_up_to(link, CONNECTION_MAX_BATCHES);
    else if (is_stream(link) && link->pushes >= CONNECTION_MAX_BATCHES)
        write_all(link);
    link->pushes++;
    queue_push(link->queue, batch, values);
}

/* Writes to a peer that has died, or stopped reading, succeed until the buffer is full. Only the
 * lack of confirmation shows it sooner, and only a spool has a use for knowing. */
static void on_confirmation_due(uv_timer_t *timer)
{
    struct link *self = timer->data;

    self->is_stalled = self->bytes_awaited + unconfirmed_bytes(self) > self->bytes_written;
    if (self->is_stalled)
        doubt(self);
}

static void await_confirmation(struct link *self)
{
    if (!self->is_spooled || !self->is_up || uv_is_active((uv_handle_t *)&self->timer))
        return;
    self->bytes_awaited = self->bytes_written;
    uv_timer_start(&self->timer, on_confirmation_due, CONFIRM_MS, 0);
}

/* Whether this round's write went well, on a connection where an earlier one drew no refusal. */
static bool is_proven(const struct link *self)
{
    return self->is_up && !self->is_stalled && uv_now(self->loop) - self->up_since_ms >= PROOF_MS &&
           self->bytes_at_last_round > 0 && self->bytes_at_last_round < self->bytes_written;
}

/* Datagrams have no order anyway, and the system sends those of one size for much less. */
static void plan_round(struct link *self)
{
    struct queue *queue = self->queue;

    self->round_bytes = 0;
    queue_reserve_round(queue);
    if (!is_stream(self) && !self->is_replay &&
        bursts_spread(&self->bursts, queue_round_count(queue), queue_waiting_count(queue),
                      uv_now(self->loop)))
        queue_group_round(queue);
}

/* An outage that begins to cost values is news, though it was logged when it began. */
static void tell_of_drops(struct link *self)
{
    struct error cause;

    error_format(
        &cause,
        "values are not taken as fast as they come; dropping the oldest, past %s; see queue_size",
        queue_limits(self->queue).message);
    if (self->fault.is_raised)
        log_warn_once(self->log, &self->has_told_of_drops, "%s: %s", self->name, cause.message);
    self->has_told_of_drops = true;
    fault_raise(&self->fault, self->log, self->name, cause.message);
}

void link_end_round(struct link *link)
{
    plan_round(link);
    write_all(link);
    resolve_if_older(link, RESOLVE_EVERY_MS);
    if (queue_overflow(link->queue) > link->overflow) {
        tell_of_drops(link);
    } else if (is_proven(link)) {
        fault_clear(&link->fault, link->log, link->name);
        link->pause_ms = FIRST_PAUSE_MS;
        link->failed_addresses = 0;
        link->is_doubted = false;
        link->has_told_of_drops &= link->fault.is_raised;
        queue_set_flowing(link->queue, true);
    }
    await_confirmation(link);
    link->overflow = queue_overflow(link->queue);
    link->bytes_at_last_round = link->bytes_written;
    queue_end_round(link->queue);
}
