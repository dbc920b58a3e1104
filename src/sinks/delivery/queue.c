#include "sinks/delivery/queue.h"

#include "base/quantity.h"
#include "sinks/delivery/spill.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct shape {
    size_t batches;
    size_t largest_size;
};

struct queue {
    uv_loop_t *loop;
    struct log *log;
    struct queue_options options;
    struct lanes lanes;
    struct spill *spill; /* NULL without a spool */
    uint64_t values_sent, bytes_sent;
    uint64_t values_refused;     /* by the receiver, or for their size */
    struct shape round, stocked; /* of this round, and what there are spares for */
    size_t reserved_batches;
    char name[];
};

static void on_ready(void *context)
{
    struct queue *self = context;

    self->options.on_ready(self->options.context);
}

static void on_closed(void *context, uint64_t kept, uint64_t dropped)
{
    struct queue *self = context;
    struct backlog *fresh = &self->lanes.fresh;

    backlog_prepend(&self->lanes.head, fresh);
    backlog_release(fresh);
    backlog_release(&self->lanes.head);
    recent_release(&self->lanes.recent);

    uint64_t lost = dropped + fresh->values_dropped + self->values_refused;
    if (lost > 0)
        log_say(self->log, LOG_LEVEL_WARNING, "%s: %" PRIu64 " %s not delivered", self->name, lost,
                lost == 1 ? "value was" : "values were");
    if (kept > 0)
        log_say(self->log, LOG_LEVEL_INFO, "%s: %" PRIu64 " %s in the spool", self->name, kept,
                kept == 1 ? "value waits" : "values wait");
    free(self);
}

struct queue *queue_open(const struct queue_options *options, const struct sink_context *context)
{
    size_t name_size = strlen(options->name) + 1;
    struct queue *self = malloc(sizeof *self + name_size);

    if (!self)
        return NULL;
    *self = (struct queue){context->loop, context->log, *options,
                           .lanes.fresh.limit = options->memory_bytes};
    memcpy(self->name, options->name, name_size);
    if (context->is_replay) {
        self->lanes.fresh.limit = SIZE_MAX;
        self->options.max_age_ms = 0;
    }

    const struct spill_owner owner = {self->name, &self->lanes, on_ready,
                                      on_closed,  self,         options->needs_order};
    bool needs_spill = options->is_spooled && context->spool;
    if (recent_init(&self->lanes.recent, options->recent_bytes) &&
        (!needs_spill || (self->spill = spill_open(&owner, context))))
        return self;
    on_closed(self, 0, 0);
    return NULL;
}

static void tend(struct queue *self)
{
    if (self->spill)
        spill_tend(self->spill);
}

void queue_close(struct queue *queue)
{
    if (!queue)
        return;
    queue_put_back(queue);
    recent_release(&queue->lanes.recent);
    if (queue->spill)
        spill_close(queue->spill);
    else
        on_closed(queue, 0, 0);
}

void queue_push(struct queue *queue, struct text batch, uint32_t values)
{
    queue->round.batches++;
    if (queue->round.largest_size < batch.size)
        queue->round.largest_size = batch.size;
    values = values > 0 ? values : 1;
    if (batch.size == 0 || batch.size > QUEUE_MAX_BATCH_BYTES)
        queue->values_refused += values;
    else
        backlog_push(&queue->lanes.fresh, batch, values, uv_now(queue->loop));
}

static void expire(struct queue *self)
{
    if (self->options.max_age_ms > 0)
        backlog_expire(&self->lanes.fresh, self->options.max_age_ms, uv_now(self->loop));
}

/* A round's size wavers with the digits of its values. With room to spare, that costs no
 * allocation. It is done only after a round that has gone out whole, since memory is short when
 * the receiver is away. */
static void stock_up(struct queue *self)
{
    struct shape round = self->round;

    self->round = (struct shape){0};
    if (round.batches > BACKLOG_MAX_SPARES || queue_health(self).values_queued > 0 ||
        (round.batches <= self->stocked.batches &&
         round.largest_size <= self->stocked.largest_size))
        return;
    self->stocked = (struct shape){round.batches + round.batches / 4 + 1,
                                   round.largest_size + round.largest_size / 8};
    backlog_stock(&self->lanes.fresh, self->stocked.batches, self->stocked.largest_size);
}

void queue_end_round(struct queue *queue)
{
    stock_up(queue);
    expire(queue);
    tend(queue);
}

void queue_widen(struct queue *queue, size_t memory_bytes)
{
    if (queue->lanes.fresh.limit < memory_bytes)
        queue->lanes.fresh.limit = memory_bytes;
}

void queue_reserve_round(struct queue *queue)
{
    struct shape round = queue->round;

    if (round.batches <= BACKLOG_MAX_SPARES || round.batches <= queue->reserved_batches)
        return;
    queue->reserved_batches = round.batches + round.batches / 8;
    backlog_reserve(&queue->lanes.fresh, queue->reserved_batches, round.largest_size);
}

/* Batches leave from the old end, so the newest are this round's even if some of it has gone. */
void queue_group_round(struct queue *queue)
{
    backlog_group_newest(&queue->lanes.fresh, queue->round.batches);
}

size_t queue_round_count(const struct queue *queue)
{
    return queue->round.batches;
}

size_t queue_waiting_count(const struct queue *queue)
{
    return queue->lanes.head.count + queue->lanes.fresh.count;
}

bool queue_has_room(const struct queue *queue, size_t size)
{
    return backlog_has_room(&queue->lanes.fresh, size);
}

const struct batch *queue_take(struct queue *queue, size_t max_count, size_t max_bytes)
{
    struct lanes *lanes = &queue->lanes;
    struct backlog *from = lanes->head.oldest ? &lanes->head : &lanes->fresh;
    size_t bytes = 0;

    assert(!lanes->taken.oldest);
    expire(queue);
    if (from == &lanes->fresh && queue->spill && !spill_lets_pass(queue->spill))
        return NULL;
    while (from->oldest && lanes->taken.count < max_count) {
        bytes += from->oldest->size;
        if (lanes->taken.oldest && bytes > max_bytes)
            break;
        backlog_move(from, &lanes->taken);
    }
    return lanes->taken.oldest;
}

void queue_acknowledge_first(struct queue *queue, size_t count)
{
    struct lanes *lanes = &queue->lanes;

    for (; count > 0; count--) {
        const struct batch *batch = lanes->taken.oldest;

        if (!batch->was_sent) {
            queue->values_sent += batch->values;
            queue->bytes_sent += batch->size;
        }
        recent_add(&lanes->recent, batch);
        backlog_recycle(&lanes->taken, &lanes->fresh);
    }
    tend(queue);
}

void queue_acknowledge(struct queue *queue)
{
    queue_acknowledge_first(queue, queue->lanes.taken.count);
}

void queue_acknowledge_but(struct queue *queue, uint64_t values_refused)
{
    queue_acknowledge(queue);
    queue->values_sent -= values_refused;
    queue->values_refused += values_refused;
}

void queue_discard(struct queue *queue)
{
    struct lanes *lanes = &queue->lanes;

    queue->values_refused += lanes->taken.values;
    while (lanes->taken.oldest)
        backlog_recycle(&lanes->taken, &lanes->fresh);
    tend(queue);
}

/* Back among the fresh, they are subject to the limits again. But those come after whatever is on
 * disk or has been sent before. */
void queue_put_back(struct queue *queue)
{
    struct lanes *lanes = &queue->lanes;
    bool goes_first = queue->spill || lanes->head.oldest ||
                      (lanes->taken.oldest && lanes->taken.oldest->was_sent);

    backlog_prepend(&lanes->taken, goes_first ? &lanes->head : &lanes->fresh);
}

void queue_rewind(struct queue *queue)
{
    queue_put_back(queue);
    recent_rewind(&queue->lanes.recent, &queue->lanes.head, uv_now(queue->loop));
}

void queue_set_flowing(struct queue *queue, bool is_flowing)
{
    if (queue->spill)
        spill_set_flowing(queue->spill, is_flowing);
}

struct sink_health queue_health(const struct queue *queue)
{
    const struct lanes *lanes = &queue->lanes;
    struct sink_health health = {
        .values_sent = queue->values_sent,
        .values_dropped = lanes->fresh.values_dropped + queue->values_refused,
        .values_queued = lanes->taken.values + lanes->head.values + lanes->fresh.values,
        .bytes_sent = queue->bytes_sent,
    };

    health.is_delivering = lanes->taken.oldest || lanes->head.oldest || lanes->fresh.oldest;
    if (queue->spill) {
        health.values_dropped += spill_dropped(queue->spill);
        health.values_queued += spill_queued(queue->spill);
        health.last_error = spill_last_error(queue->spill);
    }
    return health;
}

uint64_t queue_overflow(const struct queue *queue)
{
    return queue->lanes.fresh.values_dropped;
}

struct error queue_limits(const struct queue *queue)
{
    uint64_t max_age_ms = queue->options.max_age_ms;
    struct error words;

    error_format(&words, "the limit of %s%s%s", quantity_size(queue->lanes.fresh.limit).string,
                 max_age_ms > 0 ? " or the limit of " : "",
                 max_age_ms > 0 ? quantity_duration(max_age_ms).string : "");
    return words;
}

bool queue_is_flushed(const struct queue *queue)
{
    return !queue->lanes.taken.oldest && !queue->lanes.head.oldest &&
           queue_health(queue).values_queued == 0;
}
