#include "sinks/delivery/courier.h"

#include "base/fault.h"
#include "base/hash.h"
#include "os/clock.h"
#include "sinks/delivery/pause.h"
#include "sinks/delivery/poster.h"
#include "sinks/delivery/queue.h"

#include <stdlib.h>

enum { MAX_WIDENED_BYTES = 256 << 20 };

/* The batches that are taken from the queue. They stay taken while a part of them is posted again,
 * so that the spool has them until the end. */
struct parcel {
    struct buffer body;
    size_t batch_count; /* 0 when there is no parcel */
    uint64_t values_left;
    uint64_t values_delivered;
    uint64_t values_refused;
};

enum state {
    IDLE,
    POSTING, /* the poster, the body and the receipt are the worker's */
    PAUSING,
    HELD_OFF, /* pausing because the receiver asked for it */
};

struct courier {
    char name[COURIER_MAX_NAME];
    struct log *log;
    struct workers *workers;
    struct queue *queue; /* NULL once it is closed */
    size_t max_joined_size;
    size_t round_bytes; /* added since the last round ended */
    uv_timer_t timer;   /* ends a pause, or the time for closing */
    enum state state;
    bool is_closing;
    bool is_timer_closed;

    struct job job;
    struct poster *poster;
    struct parcel parcel;
    struct receipt receipt;
    size_t singles;    /* how many batches are yet to be posted on their own */
    unsigned failures; /* in a row */
    unsigned throttlings;

    /* Apart, so that no cause hides another. */
    struct fault outage;
    struct fault refusal;
    struct fault overflow;
    uint64_t bytes_sent;
    uint64_t errors;
};

static void free_if_unused(struct courier *self)
{
    if (!self->is_timer_closed || self->state == POSTING)
        return;
    poster_free(self->poster);
    buffer_release(&self->parcel.body);
    free(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct courier *self = timer->data;

    self->is_timer_closed = true;
    free_if_unused(self);
}

static void finish(struct courier *self)
{
    poster_cancel(self->poster);
    queue_close(self->queue);
    self->queue = NULL;
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

static void clear_parcel(struct parcel *parcel)
{
    buffer_truncate(&parcel->body, 0);
    *parcel = (struct parcel){parcel->body};
}

static bool take_parcel(struct courier *self)
{
    struct parcel *parcel = &self->parcel;
    size_t max_count = self->singles > 0 ? 1 : SIZE_MAX;

    for (const struct batch *batch = queue_take(self->queue, max_count, self->max_joined_size);
         batch; batch = batch->next) {
        buffer_add(&parcel->body, (struct text){batch->data, batch->size});
        parcel->batch_count++;
        parcel->values_left += batch->values;
    }
    if (parcel->body.failed) { /* out of memory; the next round tries again */
        queue_put_back(self->queue);
        clear_parcel(parcel);
    }
    return parcel->batch_count > 0;
}

static void go_on(struct courier *self)
{
    if (self->state != IDLE)
        return;
    if (self->is_closing && queue_is_flushed(self->queue)) {
        finish(self);
    } else if (self->parcel.batch_count > 0 || take_parcel(self)) {
        self->state = POSTING;
        workers_submit(self->workers, &self->job);
    }
}

static void on_ready(void *context)
{
    go_on(context);
}

static void on_pause_over(uv_timer_t *timer)
{
    struct courier *self = timer->data;

    self->state = IDLE;
    go_on(self);
}

static void pause_after_failure(struct courier *self)
{
    uint64_t asked_ms = self->receipt.pause_ms;
    uint64_t chance = hash_pair(clock_monotonic_ns(), self->errors);
    uint64_t own_ms = pause_after_failures(++self->failures, chance);

    if (asked_ms == 0 && self->receipt.verdict.is_throttled)
        asked_ms = pause_after_throttling(++self->throttlings, chance);
    fault_raise(&self->outage, self->log, self->name, self->receipt.cause.message);
    queue_set_flowing(self->queue, false);
    if (self->is_closing) {
        finish(self);
        return;
    }
    self->state = asked_ms > 0 ? HELD_OFF : PAUSING;
    uv_timer_start(&self->timer, on_pause_over, asked_ms > own_ms ? asked_ms : own_ms, 0);
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

/* Books what the receiver has decided on. True if that leaves nothing to post again. */
static bool settle(struct courier *self, struct verdict verdict)
{
    struct parcel *parcel = &self->parcel;
    bool is_refused = verdict.kind == VERDICT_REFUSED;
    uint64_t again = is_refused ? 0 : at_most(verdict.values_again, parcel->values_left);
    uint64_t decided = parcel->values_left - again;
    uint64_t refused = is_refused ? decided : at_most(verdict.values_refused, decided);

    parcel->values_left = again;
    parcel->values_refused += refused;
    parcel->values_delivered += decided - refused;
    self->bytes_sent += decided > refused ? self->receipt.bytes_posted : 0;
    if (again > 0)
        return false;
    if (parcel->values_delivered > 0)
        queue_acknowledge_but(self->queue, parcel->values_refused);
    else
        queue_discard(self->queue);
    self->singles -= self->singles > 0;
    clear_parcel(parcel);
    return true;
}

/* True if the next post need not wait. */
static bool follow_verdict(struct courier *self)
{
    const struct receipt *receipt = &self->receipt;
    struct parcel *parcel = &self->parcel;
    bool is_untouched = parcel->values_delivered + parcel->values_refused == 0;
    /* Receivers refuse a whole request for its size, or for one sample that they have had before.
     * That must not cost the batches that only happened to be joined to it. */
    bool needs_split = receipt->verdict.kind == VERDICT_REFUSED && parcel->batch_count > 1 &&
                       !receipt->may_be_stored;

    if (is_untouched && (receipt->verdict.kind == VERDICT_RETRY || needs_split)) {
        self->singles = needs_split ? parcel->batch_count : self->singles;
        queue_put_back(self->queue);
        clear_parcel(parcel);
        return needs_split;
    }
    if (receipt->verdict.kind == VERDICT_RETRY)
        return false;

    bool is_settled = settle(self, receipt->verdict);
    if (receipt->cause.message[0] == '\0')
        fault_clear(&self->refusal, self->log, self->name);
    else if (is_settled)
        fault_raise(&self->refusal, self->log, self->name, receipt->cause.message);
    return is_settled;
}

static void post(void *context)
{
    struct courier *self = context;

    poster_post(self->poster, &self->parcel.body, &self->receipt);
}

static void on_posted(void *context)
{
    struct courier *self = context;
    const struct verdict *verdict = &self->receipt.verdict;

    self->state = IDLE;
    if (!self->queue) {
        free_if_unused(self);
        return;
    }
    self->errors += verdict->kind != VERDICT_DELIVERED || verdict->values_refused > 0 ||
                    verdict->values_again > 0;
    if (!follow_verdict(self)) {
        pause_after_failure(self);
        return;
    }
    self->failures = self->throttlings = 0;
    if (verdict->kind == VERDICT_DELIVERED)
        fault_clear(&self->outage, self->log, self->name);
    if (queue_health(self->queue).values_queued == 0)
        fault_clear(&self->overflow, self->log, self->name);
    queue_set_flowing(self->queue, true);
    go_on(self);
}

struct courier *courier_open(const struct courier_options *options,
                             const struct sink_context *context)
{
    struct courier *self = calloc(1, sizeof *self);

    if (!self)
        return NULL;
    snprintf(self->name, sizeof self->name, "%s", options->name);
    self->log = context->log;
    self->workers = context->workers;
    self->max_joined_size = options->rules->max_joined_size;
    self->job = (struct job){post, on_posted, self};
    self->parcel.body.limit = QUEUE_MAX_BATCH_BYTES + self->max_joined_size;
    self->poster = poster_new(options->endpoint, options->rules);

    const struct queue_options queue_options = {.name = self->name,
                                                .memory_bytes = options->queue_size,
                                                .is_spooled = true,
                                                .needs_order = true,
                                                .on_ready = on_ready,
                                                .context = self};
    self->queue = self->poster ? queue_open(&queue_options, context) : NULL;
    if (!self->queue) {
        poster_free(self->poster);
        free(self);
        return NULL;
    }
    uv_timer_init(context->loop, &self->timer);
    self->timer.data = self;
    return self;
}

static void on_closing_over(uv_timer_t *timer)
{
    finish(timer->data);
}

void courier_close(struct courier *courier)
{
    if (!courier)
        return;
    courier->is_closing = true;
    if (courier->state == HELD_OFF) {
        finish(courier);
        return;
    }
    if (courier->state == PAUSING)
        courier->state = IDLE;
    uv_timer_start(&courier->timer, on_closing_over, SINK_FLUSH_MS, 0);
    go_on(courier);
}

void courier_hide(struct courier *courier, struct text secret)
{
    poster_hide(courier->poster, secret);
}

void courier_add(struct courier *courier, struct bytes batch, uint32_t values)
{
    uint64_t dropped = queue_health(courier->queue).values_dropped;

    /* No post can start within a round, so a queue that is too small for one would lose values
     * while all is well. */
    courier->round_bytes += batch.size;
    queue_widen(courier->queue,
                (size_t)at_most(2 * (uint64_t)courier->round_bytes, MAX_WIDENED_BYTES));
    queue_push(courier->queue, bytes_as_text(batch), values);
    if (queue_health(courier->queue).values_dropped == dropped)
        return;

    struct error cause;
    error_format(&cause,
                 "the queue is full, so its oldest values are dropped past %s; see queue_size",
                 queue_limits(courier->queue).message);
    fault_raise(&courier->overflow, courier->log, courier->name, cause.message);
}

void courier_end_round(struct courier *courier)
{
    courier->round_bytes = 0;
    go_on(courier);
    queue_end_round(courier->queue);
}

struct sink_health courier_health(const struct courier *courier)
{
    const struct parcel *parcel = &courier->parcel;
    struct sink_health health = queue_health(courier->queue);

    health.values_sent += parcel->values_delivered;
    health.values_dropped += parcel->values_refused;
    health.values_queued -= parcel->values_delivered + parcel->values_refused;
    health.bytes_sent = courier->bytes_sent;
    health.errors = courier->errors;
    health.last_error = mishap_later(health.last_error, &courier->outage.last);
    health.last_error = mishap_later(health.last_error, &courier->refusal.last);
    health.last_error = mishap_later(health.last_error, &courier->overflow.last);
    return health;
}
