#include "sinks/delivery/recent.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

bool recent_init(struct recent *recent, size_t size)
{
    *recent = (struct recent){.ring = size > 0 ? malloc(size) : NULL, .size = size};
    return recent->ring || size == 0;
}

void recent_release(struct recent *recent)
{
    free(recent->ring);
    *recent = (struct recent){0};
}

static size_t room_for(const struct batch *batch)
{
    size_t unit = alignof(struct batch);

    return (sizeof *batch + batch->size + unit - 1) / unit * unit;
}

static size_t offset_of(const struct recent *self, const struct batch *batch)
{
    return (size_t)((const char *)batch - self->ring);
}

static void vacate(struct recent *self, size_t from, size_t to)
{
    while (self->oldest && offset_of(self, self->oldest) >= from &&
           offset_of(self, self->oldest) < to)
        self->oldest = self->oldest->next;
}

void recent_add(struct recent *recent, const struct batch *batch)
{
    size_t room = room_for(batch);
    size_t at = recent->oldest ? offset_of(recent, recent->newest) + room_for(recent->newest) : 0;

    if (at + room > recent->size) {
        vacate(recent, at, recent->size);
        at = 0;
    }
    vacate(recent, at, at + room);
    if (room > recent->size)
        return;

    struct batch *copy = (void *)(recent->ring + at);
    *copy = *batch;
    memcpy(copy->data, batch->data, batch->size);
    copy->next = NULL;
    *(recent->oldest ? &recent->newest->next : &recent->oldest) = copy;
    recent->newest = copy;
}

void recent_rewind(struct recent *recent, struct backlog *backlog, uint64_t now_ms)
{
    struct backlog copies = {.limit = SIZE_MAX};

    for (const struct batch *batch = recent->oldest; batch; batch = batch->next) {
        struct batch *copy =
            backlog_push(&copies, (struct text){batch->data, batch->size}, batch->values, now_ms);

        if (copy) {
            copy->spool_end = batch->spool_end;
            backlog_mark_sent(&copies, copy);
        }
    }
    recent->oldest = NULL;
    backlog_prepend(&copies, backlog);
}
