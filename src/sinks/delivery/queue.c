#include "sinks/delivery/queue.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct queue {
    uv_loop_t *loop;
    struct log *log;
    struct queue_options options;
    struct backlog recent, taken, fresh;
    uint64_t values_sent, bytes_sent;
    bool is_flowing;
    char name[];
};

struct queue *queue_open(const struct queue_options *options, const struct sink_context *context)
{
    size_t name_size = strlen(options->name) + 1;
    struct queue *self = malloc(sizeof *self + name_size);

    if (!self)
        return NULL;
    *self = (struct queue){context->loop, context->log, *options,
                           .fresh = {.limit = options->memory_bytes}, .is_flowing = true};
    memcpy(self->name, options->name, name_size);
    return self;
}

void queue_close(struct queue *queue)
{
    if (!queue)
        return;
    queue_rewind(queue);
    backlog_release(&queue->fresh);

    uint64_t lost = queue->fresh.values_dropped;
    if (lost > 0)
        log_say(queue->log, LOG_LEVEL_WARNING, "%s: %" PRIu64 " %s not delivered", queue->name,
                lost, lost == 1 ? "value was" : "values were");
    free(queue);
}

void queue_push(struct queue *queue, struct text batch, uint32_t values)
{
    values = values > 0 ? values : 1;
    if (batch.size > QUEUE_MAX_BATCH_BYTES)
        queue->fresh.values_dropped += values;
    else
        backlog_push(&queue->fresh, batch, values, uv_now(queue->loop));
}

static void expire(struct queue *self)
{
    if (self->options.max_age_ms > 0)
        backlog_expire(&self->fresh, self->options.max_age_ms, uv_now(self->loop));
}

void queue_end_round(struct queue *queue)
{
    expire(queue);
}

bool queue_has_room(const struct queue *queue, size_t size)
{
    return backlog_has_room(&queue->fresh, size);
}

const struct batch *queue_take(struct queue *queue, size_t max_count, size_t max_bytes)
{
    struct backlog *from = &queue->fresh;
    size_t bytes = 0;

    assert(!queue->taken.oldest);
    expire(queue);
    while (from->oldest && queue->taken.count < max_count) {
        bytes += from->oldest->size;
        if (queue->taken.oldest && bytes > max_bytes)
            break;
        backlog_move(from, &queue->taken);
    }
    return queue->taken.oldest;
}

void queue_acknowledge_first(struct queue *queue, size_t count)
{
    for (; count > 0; count--) {
        const struct batch *batch = queue->taken.oldest;

        if (!batch->was_sent) {
            queue->values_sent += batch->values;
            queue->bytes_sent += batch->size;
        }
        backlog_move_as_sent(&queue->taken, &queue->recent);
    }
    while (queue->recent.bytes > queue->options.recent_bytes)
        backlog_recycle(&queue->recent, &queue->fresh);
}

void queue_acknowledge(struct queue *queue)
{
    queue_acknowledge_first(queue, queue->taken.count);
}

void queue_discard(struct queue *queue)
{
    queue->fresh.values_dropped += queue->taken.values;
    while (queue->taken.oldest)
        backlog_recycle(&queue->taken, &queue->fresh);
}

void queue_put_back(struct queue *queue)
{
    backlog_prepend(&queue->taken, &queue->fresh);
}

void queue_rewind(struct queue *queue)
{
    queue_put_back(queue);
    backlog_prepend(&queue->recent, &queue->fresh);
}

void queue_set_flowing(struct queue *queue, bool is_flowing)
{
    queue->is_flowing = is_flowing;
}

struct sink_health queue_health(const struct queue *queue)
{
    return (struct sink_health){
        .values_sent = queue->values_sent,
        .values_dropped = queue->fresh.values_dropped,
        .values_queued = queue->taken.values + queue->fresh.values,
        .bytes_sent = queue->bytes_sent,
    };
}

bool queue_is_flushed(const struct queue *queue)
{
    return !queue->taken.oldest && !queue->fresh.oldest;
}
