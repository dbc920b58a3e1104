#include "sinks/delivery/backlog.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

/* Capacities are multiples of this, so that a spare fits batches of about its size. */
enum { GRAIN = 256 };

static size_t in_grains(size_t size)
{
    return (size + GRAIN - 1) / GRAIN * GRAIN;
}

static size_t capacity_for(const struct backlog *backlog, size_t size)
{
    if (backlog->spares && backlog->spares->capacity >= size)
        return backlog->spares->capacity;
    return in_grains(size);
}

size_t backlog_cost(size_t size)
{
    return sizeof(struct batch) + in_grains(size);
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

    if (to->spare_count >= BACKLOG_MAX_SPARES && to->spare_count >= to->reserved_count) {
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

/* As far as memory goes. */
static void add_spares(struct backlog *backlog, size_t wanted_count, size_t size)
{
    while (backlog->spare_count < wanted_count) {
        struct batch *spare = malloc(backlog_cost(size));

        if (!spare)
            return;
        *spare = (struct batch){backlog->spares, .capacity = (uint32_t)in_grains(size)};
        backlog->spares = spare;
        backlog->spare_count++;
    }
}

void backlog_stock(struct backlog *backlog, size_t count, size_t size)
{
    while (backlog->spares)
        free(take_spare(backlog));
    add_spares(backlog, count < BACKLOG_MAX_SPARES ? count : BACKLOG_MAX_SPARES, size);
}

void backlog_reserve(struct backlog *backlog, size_t count, size_t size)
{
    size_t most = backlog->limit / backlog_cost(size);

    backlog->reserved_count = count < most ? count : most;
    if (backlog->reserved_count > backlog->count)
        add_spares(backlog, backlog->reserved_count - backlog->count, size);
}

/* The spares of a large round lie all over memory. The next has time to arrive while its lines are
 * made. */
static void prefetch_spare(const struct backlog *backlog)
{
    enum { CACHE_LINE = 64, BYTES = 512 + 2 * CACHE_LINE };

    for (size_t at = 0; backlog->spares && at < BYTES; at += CACHE_LINE)
        PREFETCH((const char *)backlog->spares + at);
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
    prefetch_spare(backlog);
    return batch;
}

void backlog_expire(struct backlog *backlog, uint64_t max_age_ms, uint64_t now_ms)
{
    while (backlog->oldest && now_ms - backlog->oldest->queued_ms > max_age_ms)
        drop_oldest(backlog);
}

void backlog_group_newest(struct backlog *backlog, size_t count)
{
    enum { GROUPS = 256 };
    struct {
        struct batch *oldest, *newest;
    } groups[GROUPS] = {0};
    struct batch **end = &backlog->oldest;

    for (size_t older = backlog->count; older > count; older--)
        end = &(*end)->next;
    for (struct batch *batch = *end; batch; batch = batch->next) {
        size_t i = batch->size % GROUPS;

        *(groups[i].oldest ? &groups[i].newest->next : &groups[i].oldest) = batch;
        groups[i].newest = batch;
    }
    for (size_t i = 0; i < GROUPS; i++) {
        if (groups[i].oldest) {
            *end = groups[i].oldest;
            backlog->newest = groups[i].newest;
            end = &backlog->newest->next;
        }
    }
    *end = NULL;
}

void backlog_release(struct backlog *backlog)
{
    while (backlog->oldest)
        drop_oldest(backlog);
    while (backlog->spares)
        free(take_spare(backlog));
}
