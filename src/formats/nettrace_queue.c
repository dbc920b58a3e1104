#include "formats/nettrace_queue.h"

#include "base/array.h"

#include <stdlib.h>

enum { MAX_BYTES = 2 * NETTRACE_MAX_HELD };

struct held_event {
    int64_t time_ns;
    uint64_t thread;
    const struct nettrace_kind *kind;
    uint32_t serial; /* keeps events of one moment as they came */
    uint32_t payload_at, payload_size;
};

void nettrace_queue_release(struct nettrace_queue *queue)
{
    free(queue->events);
    buffer_release(&queue->payloads);
    *queue = (struct nettrace_queue){0};
}

static int by_arrival(const void *first, const void *second)
{
    const struct held_event *a = first, *b = second;

    return (a->serial > b->serial) - (a->serial < b->serial);
}

static int by_time(const void *first, const void *second)
{
    const struct held_event *a = first, *b = second;

    return a->time_ns == b->time_ns ? by_arrival(a, b) : a->time_ns > b->time_ns ? 1 : -1;
}

/* Mostly they are in order already. */
static void sort(struct held_event *events, size_t count,
                 int (*compare)(const void *, const void *))
{
    size_t ordered = 1;

    while (ordered < count && compare(&events[ordered - 1], &events[ordered]) < 0)
        ordered++;
    if (ordered < count)
        qsort(events, count, sizeof *events, compare);
}

static void drop_taken(struct nettrace_queue *queue)
{
    uint32_t at = 0;

    queue->count -= queue->taken_end;
    memmove(queue->events, queue->events + queue->taken_end, queue->count * sizeof *queue->events);
    queue->taken_end = queue->ready_end = 0;
    sort(queue->events, queue->count, by_arrival);
    for (uint32_t i = 0; i < queue->count; i++) {
        struct held_event *event = &queue->events[i];

        if (event->payload_size > 0)
            memmove(queue->payloads.data + at, queue->payloads.data + event->payload_at,
                    event->payload_size);
        event->serial = i;
        event->payload_at = at;
        at += event->payload_size;
    }
    buffer_truncate(&queue->payloads, at);
}

size_t nettrace_queue_size(const struct nettrace_queue *queue)
{
    return queue->count * sizeof *queue->events + queue->payloads.size;
}

bool nettrace_queue_add(struct nettrace_queue *queue, const struct nettrace_event *event)
{
    if (queue->taken_end > 0 && queue->taken_end == queue->ready_end)
        drop_taken(queue);

    size_t at = queue->payloads.size;
    if (nettrace_queue_size(queue) + event->payload.size > MAX_BYTES ||
        !ARRAY_RESERVE(queue->events, queue->capacity, queue->count + 1))
        return false;
    queue->payloads.limit = MAX_BYTES;
    buffer_add(&queue->payloads, bytes_as_text(event->payload));
    if (queue->payloads.failed) {
        buffer_truncate(&queue->payloads, at);
        return false;
    }
    queue->events[queue->count] =
        (struct held_event){event->time_ns,         event->thread, event->kind,
                            (uint32_t)queue->count, (uint32_t)at,  (uint32_t)event->payload.size};
    queue->count++;
    return true;
}

void nettrace_queue_ripen(struct nettrace_queue *queue, int64_t until_ns)
{
    if (queue->ready_end == queue->count)
        return;
    sort(queue->events + queue->ready_end, queue->count - queue->ready_end, by_time);
    while (queue->ready_end < queue->count && queue->events[queue->ready_end].time_ns <= until_ns)
        queue->ready_end++;
}

bool nettrace_queue_take(struct nettrace_queue *queue, struct nettrace_event *event)
{
    if (queue->taken_end == queue->ready_end)
        return false;

    const struct held_event *held = &queue->events[queue->taken_end++];
    struct text payload = text_skip(buffer_text(&queue->payloads), held->payload_at);
    *event = (struct nettrace_event){held->time_ns, held->thread, held->kind,
                                     bytes_from_text(text_head(payload, held->payload_size))};
    return true;
}
