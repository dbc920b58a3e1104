/* Events that wait to be taken in time order. Start one as `{0}`. */
#pragma once
#include "formats/nettrace.h"

struct nettrace_queue {
    struct held_event *events; /* those taken, then those ready, then the rest */
    size_t taken_end, ready_end;
    size_t count;
    size_t capacity;
    struct buffer payloads;
};

void nettrace_queue_release(struct nettrace_queue *queue);

/* Copies the payload. False when out of memory, or far past NETTRACE_MAX_HELD. */
bool nettrace_queue_add(struct nettrace_queue *queue, const struct nettrace_event *event);
/* The bytes that it holds. */
size_t nettrace_queue_size(const struct nettrace_queue *queue);
/* Makes all ready that happened up to and at that time. */
void nettrace_queue_ripen(struct nettrace_queue *queue, int64_t until_ns);
/* As nettrace_next. */
bool nettrace_queue_take(struct nettrace_queue *queue, struct nettrace_event *event);
