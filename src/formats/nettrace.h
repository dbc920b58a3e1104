/* The stream of events that a .NET runtime writes, in versions 4 and 5, read as its bytes come.
 * Events come out in time order. A reader belongs to one thread at a time. */
#pragma once
#include "formats/nettrace_kind.h"

#define NETTRACE_MAGIC "Nettrace"

enum {
    NETTRACE_MAX_BLOCK = 4 << 20, /* runtimes write 100 KB at most */
    NETTRACE_MAX_HELD = 8 << 20,  /* of events that wait for their turn; then all are ready */
    NETTRACE_MAX_KINDS_BYTES = 8 << 20,
    NETTRACE_MAX_THREADS = 65536, /* of further ones, no loss is noticed */
};

struct nettrace_header {
    int64_t start_ns;
    uint32_t pid; /* as the process knows it */
};

struct nettrace_event {
    int64_t time_ns;
    uint64_t thread;
    const struct nettrace_kind *kind;
    struct bytes payload;
};

struct nettrace;

/* NULL when out of memory. */
struct nettrace *nettrace_new(void);
void nettrace_free(struct nettrace *reader);

/* Takes the next bytes, cut anywhere. Take the events that are ready before pushing more. A failure
 * is for good, and makes all whole events before the damage ready. */
bool nettrace_push(struct nettrace *reader, struct bytes bytes, struct error *err);
/* An event is held until the stream shows that no earlier one can follow, which a quiet stream
 * never does. This makes them all ready. A runtime writes in bursts that are each complete, so call
 * it when a live stream has paused. */
void nettrace_flush(struct nettrace *reader);
/* Call when there are no more bytes. It flushes, and is false if the stream was cut short. */
bool nettrace_finish(struct nettrace *reader, struct error *err);

/* Takes the earliest event that is ready. It is valid until the reader is pushed to, flushed or
 * finished. */
bool nettrace_next(struct nettrace *reader, struct nettrace_event *event);
/* How many events have been found to be lost since the last call. */
uint64_t nettrace_take_lost(struct nettrace *reader);

/* NULL until that much has been pushed. */
const struct nettrace_header *nettrace_header(const struct nettrace *reader);
