#include "sources/events/etw/record_queue.h"

#include "base/buffer.h"
#include "base/calendar.h"

#include <stdlib.h>
#include <uv.h>

/* In a batch, each record is followed by the bytes of these. */
#define PARTS_OF(record)                                                                      \
    {                                                                                         \
        &(record)->payload, &(record)->related_activity, &(record)->schema, &(record)->traits \
    }

enum { PART_COUNT = 4 };

struct record_queue {
    uv_mutex_t lock;
    uv_cond_t is_filling_up;
    struct buffer filling;
    uint64_t dropped;

    /* The taker's own. */
    struct buffer taken;
    struct cursor rest;
};

struct record_queue *record_queue_new(size_t batch_bytes)
{
    struct record_queue *queue = calloc(1, sizeof *queue);

    if (queue && uv_mutex_init(&queue->lock) == 0) {
        queue->filling.limit = queue->taken.limit = batch_bytes;
        if (uv_cond_init(&queue->is_filling_up) == 0)
            return queue;
        uv_mutex_destroy(&queue->lock);
    }
    free(queue);
    return NULL;
}

void record_queue_free(struct record_queue *queue)
{
    if (!queue)
        return;
    uv_cond_destroy(&queue->is_filling_up);
    uv_mutex_destroy(&queue->lock);
    buffer_release(&queue->filling);
    buffer_release(&queue->taken);
    free(queue);
}

void record_queue_put(struct record_queue *queue, const struct etl_record *record)
{
    const struct bytes *const parts[PART_COUNT] = PARTS_OF(record);
    struct buffer *batch = &queue->filling;

    uv_mutex_lock(&queue->lock);

    size_t start = batch->size;
    buffer_add(batch, (struct text){(const char *)record, sizeof *record});
    for (size_t i = 0; i < PART_COUNT; i++)
        buffer_add(batch, bytes_as_text(*parts[i]));
    if (batch->failed) {
        buffer_truncate(batch, start);
        queue->dropped++;
    }
    if (start < batch->limit / 4 && batch->size >= batch->limit / 4)
        uv_cond_signal(&queue->is_filling_up);
    uv_mutex_unlock(&queue->lock);
}

uint64_t record_queue_take(struct record_queue *queue, unsigned wait_ms)
{
    struct buffer empty = queue->taken;

    buffer_truncate(&empty, 0);
    uv_mutex_lock(&queue->lock);
    if (queue->filling.size < queue->filling.limit / 4)
        uv_cond_timedwait(&queue->is_filling_up, &queue->lock, wait_ms * (uint64_t)NS_PER_MS);

    uint64_t dropped = queue->dropped;
    queue->taken = queue->filling;
    queue->filling = empty;
    queue->dropped = 0;
    uv_mutex_unlock(&queue->lock);
    queue->rest = (struct cursor){bytes_from_text(buffer_text(&queue->taken))};
    return dropped;
}

bool record_queue_next(struct record_queue *queue, struct etl_record *record)
{
    struct bytes *const parts[PART_COUNT] = PARTS_OF(record);
    struct bytes stored = cursor_take(&queue->rest, sizeof *record);

    if (!stored.data)
        return false;
    memcpy(record, stored.data, sizeof *record);
    for (size_t i = 0; i < PART_COUNT; i++)
        *parts[i] = cursor_take(&queue->rest, parts[i]->size);
    return true;
}
