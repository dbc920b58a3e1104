#include "sinks/delivery/backlog.h"

#include <stdlib.h>
#include <string.h>

/* Capacities are multiples of this, so that a spare fits batches of about its size. */
enum { GRAIN = 256 };

static size_t capacity_for(const struct backlog *backlog, size_t size)
{
    if (backlog->spares && backlog->spares->capacity >= size)
        return backlog->spares->capacity;
    return (size + GRAIN - 1) / GRAIN * GRAIN;
}

bool backlog_has_room(const struct backlog *backlog, size_t size)
{
    return backlog->bytes + sizeof(struct batch) + capacity_for(backlog, size) <= backlog->limit;
}

void backlog_pop(struct backlog *backlog)
{
    struct batch *batch = backlog->oldest;

    backlog->oldest = batch->next;
    backlog->count--;
    backlog->values -= batch->values;
    backlog->bytes -= sizeof *batch + batch->capacity;
    if (backlog->spare_count == BACKLOG_MAX_SPARES) {
        free(batch);
        return;
    }
    batch->next = backlog->spares;
    backlog->spares = batch;
    backlog->spare_count++;
}

static void drop_oldest(struct backlog *backlog)
{
    backlog->values_dropped += backlog->oldest->values;
    backlog_pop(backlog);
}

static struct batch *take_spare(struct backlog *backlog)
{
    struct batch *spare = backlog->spares;

    if (spare) {
        backlog->spares = spare->next;
        backlog->spare_count--;
    }
    return spare;
}

void backlog_push(struct backlog *backlog, struct text bytes, uint32_t values, uint64_t now_ms)
{
    while (backlog->oldest && !backlog_has_room(backlog, bytes.size))
        drop_oldest(backlog);

    size_t capacity = capacity_for(backlog, bytes.size);
    struct batch *batch = take_spare(backlog);
    if (!batch || batch->capacity != capacity) {
        free(batch);
        batch = malloc(sizeof *batch + capacity);
    }
    if (!batch) {
        backlog->values_dropped += values;
        return;
    }
    *batch = (struct batch){NULL, now_ms, values, (uint32_t)bytes.size, (uint32_t)capacity};
    memcpy(batch->data, bytes.data, bytes.size);
    *(backlog->oldest ? &backlog->newest->next : &backlog->oldest) = batch;
    backlog->newest = batch;
    backlog->count++;
    backlog->values += values;
    backlog->bytes += sizeof *batch + capacity;
}

void backlog_expire(struct backlog *backlog, uint64_t max_age_ms, uint64_t now_ms)
{
    while (backlog->oldest && now_ms - backlog->oldest->queued_ms > max_age_ms)
        drop_oldest(backlog);
}

void backlog_release(struct backlog *backlog)
{
    while (backlog->oldest)
        drop_oldest(backlog);
    while (backlog->spares)
        free(take_spare(backlog));
}
