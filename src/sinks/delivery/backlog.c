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

static uint32_t waiting_values(const struct batch *batch)
{
    return batch->was_sent ? 0 : batch->values;
}

static struct batch *unlink_oldest(struct backlog *backlog)
{
    struct batch *batch = backlog->oldest;

    backlog->oldest = batch->next;
    backlog->count--;
    backlog->values -= waiting_values(batch);
    backlog->bytes -= sizeof *batch + batch->capacity;
    return batch;
}

static void link_newest(struct backlog *backlog, struct batch *batch)
{
    batch->next = NULL;
    *(backlog->oldest ? &backlog->newest->next : &backlog->oldest) = batch;
    backlog->newest = batch;
    backlog->count++;
    backlog->values += waiting_values(batch);
    backlog->bytes += sizeof *batch + batch->capacity;
}

void backlog_move(struct backlog *from, struct backlog *to)
{
    link_newest(to, unlink_oldest(from));
}

void backlog_mark_sent(struct backlog *backlog, struct batch *batch)
{
    backlog->values -= waiting_values(batch);
    batch->was_sent = true;
}

void backlog_prepend(struct backlog *from, struct backlog *to)
{
    if (!from->oldest)
        return;
    if (!to->oldest)
        to->newest = from->newest;
    from->newest->next = to->oldest;
    to->oldest = from->oldest;
    to->count += from->count;
    to->values += from->values;
    to->bytes += from->bytes;
    from->oldest = NULL;
    from->values = from->count = from->bytes = 0;
}

void backlog_recycle(struct backlog *from, struct backlog *to)
{
    struct batch *batch = unlink_oldest(from);

    if (to->spare_count == BACKLOG_MAX_SPARES) {
        free(batch);
        return;
    }
    batch->next = to->spares;
    to->spares = batch;
    to->spare_count++;
}

void backlog_pop(struct backlog *backlog)
{
    backlog_recycle(backlog, backlog);
}

static void drop_oldest(struct backlog *backlog)
{
    backlog->values_dropped += waiting_values(backlog->oldest);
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

void backlog_stock(struct backlog *backlog, size_t count, size_t size)
{
    while (backlog->spares)
        free(take_spare(backlog));

    size_t capacity = capacity_for(backlog, size);
    while (backlog->spare_count < count && backlog->spare_count < BACKLOG_MAX_SPARES) {
        struct batch *spare = malloc(sizeof *spare + capacity);

        if (!spare)
            return;
        *spare = (struct batch){backlog->spares, .capacity = (uint32_t)capacity};
        backlog->spares = spare;
        backlog->spare_count++;
    }
}

struct batch *backlog_push(struct backlog *backlog, struct text bytes, uint32_t values,
                           uint64_t now_ms)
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
        return NULL;
    }
    *batch = (struct batch){NULL, now_ms, 0, values, (uint32_t)bytes.size, (uint32_t)capacity};
    memcpy(batch->data, bytes.data, bytes.size);
    link_newest(backlog, batch);
    return batch;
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
