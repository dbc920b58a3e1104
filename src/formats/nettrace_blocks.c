#include "formats/nettrace_blocks.h"

#include "base/array.h"
#include "base/calendar.h"
#include "formats/time_zone.h"
#include "formats/varint.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a compressed record has, beside its time. All else is as in the record before. */
enum {
    HAS_KIND = 1,
    HAS_SEQUENCE = 2,
    HAS_THREAD = 4,
    HAS_STACK = 8,
    HAS_ACTIVITY = 16,
    HAS_RELATED_ACTIVITY = 32,
    IS_SORTED = 64,
    HAS_SIZE = 128,
};

enum { BLOCK_IS_COMPRESSED = 1, GUID_SIZE = 16 };

#define PLAIN_IS_SORTED UINT32_C(0x80000000)
#define MAX_TRACE_SECONDS UINT64_C(1000000000) /* 31 years; with these two, no time overflows */
#define MAX_TICKS_PER_SECOND UINT64_C(10000000000)

/* Walks the records of a block. */
struct records {
    struct cursor *block;
    bool is_compressed;
    uint32_t kind_id;
    uint32_t sequence;
    uint64_t capturing_thread;
    uint64_t thread;
    uint64_t ticks;
    bool is_sorted; /* no later record has an earlier time */
    uint32_t payload_size;
    struct bytes payload;
};

void nettrace_blocks_release(struct nettrace_blocks *self)
{
    for (size_t i = 0; i < self->kind_count; i++)
        free(self->kinds[i]);
    free(self->kinds);
    map_release(&self->kinds_by_id);
    map_release(&self->sequences);
    nettrace_queue_release(&self->queue);
}

bool nettrace_read_header(struct nettrace_blocks *self, struct cursor *body, struct error *err)
{
    bool has_date = system_time_take(body, &self->header.start_ns);

    self->start_ticks = cursor_u64(body);

    uint64_t frequency = cursor_u64(body);
    self->pointer_size = cursor_u32(body);
    self->header.pid = cursor_u32(body);
    if (body->failed || !has_date || frequency == 0 || frequency > MAX_TICKS_PER_SECOND)
        return error_set(err, "the header has no valid time");
    self->ticks_per_second = frequency;
    return true;
}

/* What seems to be from before the start is from the start. */
static bool find_time(const struct nettrace_blocks *self, uint64_t ticks, int64_t *time_ns)
{
    uint64_t passed = ticks > self->start_ticks ? ticks - self->start_ticks : 0;
    uint64_t seconds = passed / self->ticks_per_second;
    uint64_t rest_ns = passed % self->ticks_per_second * NS_PER_SECOND / self->ticks_per_second;

    if (seconds > MAX_TRACE_SECONDS)
        return false;
    *time_ns = self->header.start_ns + (int64_t)(seconds * NS_PER_SECOND + rest_ns);
    return true;
}

static struct records begin_records(struct cursor *block)
{
    uint16_t header_size = cursor_u16(block);
    uint16_t flags = cursor_u16(block);

    block->failed |= header_size < block->at;
    cursor_seek(block, header_size);
    return (struct records){block, flags & BLOCK_IS_COMPRESSED};
}

static void take_compressed(struct records *record)
{
    struct cursor *block = record->block;
    uint8_t flags = cursor_u8(block);

    if (flags & HAS_KIND)
        record->kind_id = (uint32_t)varint_take(block);
    if (flags & HAS_SEQUENCE) {
        record->sequence += (uint32_t)varint_take(block);
        record->capturing_thread = varint_take(block);
        varint_take(block); /* the processor */
    }
    record->sequence += record->kind_id != 0;
    if (flags & HAS_THREAD)
        record->thread = varint_take(block);
    if (flags & HAS_STACK)
        varint_take(block);
    record->ticks += varint_take(block);
    if (flags & HAS_ACTIVITY)
        cursor_skip(block, GUID_SIZE);
    if (flags & HAS_RELATED_ACTIVITY)
        cursor_skip(block, GUID_SIZE);
    if (flags & HAS_SIZE)
        record->payload_size = (uint32_t)varint_take(block);
    record->is_sorted = flags & IS_SORTED;
    record->payload = cursor_take(block, record->payload_size);
}

static void take_plain(struct records *record)
{
    struct cursor *block = record->block;

    cursor_u32(block); /* its size */
    record->kind_id = cursor_u32(block);
    record->is_sorted = record->kind_id & PLAIN_IS_SORTED;
    record->kind_id &= ~PLAIN_IS_SORTED;
    record->sequence = cursor_u32(block);
    record->thread = cursor_u64(block);
    record->capturing_thread = cursor_u64(block);
    cursor_u64(block); /* the processor and the stack */
    record->ticks = cursor_u64(block);
    cursor_skip(block, 2 * GUID_SIZE);
    record->payload = cursor_take(block, cursor_u32(block));
    if (cursor_left(block) > 0)
        cursor_skip(block, (4 - block->at % 4) % 4);
}

static bool next_record(struct records *record)
{
    if (record->block->failed || cursor_left(record->block) == 0)
        return false;
    if (record->is_compressed)
        take_compressed(record);
    else
        take_plain(record);
    return !record->block->failed;
}

static bool check_end(const struct cursor *block, struct error *err)
{
    return !block->failed || error_set(err, "a record runs past the end of its block");
}

static bool define_kind(struct nettrace_blocks *self, struct bytes payload, struct error *err)
{
    struct cursor metadata = {payload};
    uint32_t id = cursor_u32(&metadata);

    if (self->kind_bytes > NETTRACE_MAX_KINDS_BYTES)
        return error_set(err, "the descriptions of events pass the limit of %d MiB",
                         NETTRACE_MAX_KINDS_BYTES >> 20);
    if (!array_reserve(&self->kinds, &self->kind_capacity, self->kind_count + 1,
                       sizeof(struct nettrace_kind *)))
        return error_no_memory(err);

    struct nettrace_kind *kind = nettrace_kind_read(&metadata, self->pointer_size, err);
    if (!kind)
        return false;
    self->kinds[self->kind_count++] = kind;
    self->kind_bytes += kind->size;
    return map_put(&self->kinds_by_id, id, (uint32_t)self->kind_count - 1) || error_no_memory(err);
}

bool nettrace_read_metadata(struct nettrace_blocks *self, struct cursor *body, struct error *err)
{
    for (struct records record = begin_records(body); next_record(&record);) {
        if (!define_kind(self, record.payload, err))
            return false;
    }
    return check_end(body, err);
}

/* Says that a thread has come to this number, of which `told` are here. A number that falls belongs
 * to a new thread with an old id. */
static void note_sequence(struct nettrace_blocks *self, uint64_t thread, uint32_t number,
                          uint32_t told)
{
    uint32_t last = 0;

    if (!map_get(&self->sequences, thread, &last) && self->sequences.count >= NETTRACE_MAX_THREADS)
        return;

    uint32_t lost = number - last - told;
    bool has_fallen = lost > INT32_MAX;
    if (lost > 0 && !has_fallen)
        self->lost += lost;
    /* A sequence point gives a lower bound, so it can lag. */
    if (told > 0 || !has_fallen)
        map_put(&self->sequences, thread, number);
}

bool nettrace_read_events(struct nettrace_blocks *self, struct cursor *body, struct error *err)
{
    int64_t sorted_ns = INT64_MIN;

    for (struct records record = begin_records(body); next_record(&record);) {
        struct nettrace_event event = {.thread = record.thread, .payload = record.payload};
        uint32_t index;

        if (!map_get(&self->kinds_by_id, record.kind_id, &index))
            return error_set(err, "an event is of kind %" PRIu32 ", which was never described",
                             record.kind_id);
        if (!find_time(self, record.ticks, &event.time_ns))
            return error_set(err, "an event has no valid time");
        event.kind = self->kinds[index];
        note_sequence(self, record.capturing_thread, record.sequence, 1);
        self->lost += !nettrace_queue_add(&self->queue, &event);
        if (record.is_sorted)
            sorted_ns = event.time_ns;
    }
    if (nettrace_queue_size(&self->queue) > NETTRACE_MAX_HELD)
        sorted_ns = INT64_MAX;
    if (sorted_ns != INT64_MIN)
        nettrace_queue_ripen(&self->queue, sorted_ns);
    return check_end(body, err);
}

bool nettrace_read_sequence_point(struct nettrace_blocks *self, struct cursor *body,
                                  struct error *err)
{
    cursor_u64(body); /* its time */
    for (uint32_t left = cursor_u32(body); left > 0 && !body->failed; left--) {
        uint64_t thread = cursor_u64(body);
        uint32_t number = cursor_u32(body);

        if (!body->failed)
            note_sequence(self, thread, number, 0);
    }
    nettrace_queue_ripen(&self->queue, INT64_MAX);
    return check_end(body, err);
}
