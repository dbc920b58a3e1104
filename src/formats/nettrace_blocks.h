/* What the objects of a nettrace stream hold. nettrace.c cuts the stream into them. */
#pragma once
#include "base/map.h"
#include "formats/nettrace_queue.h"

/* Start one as `{0}`. */
struct nettrace_blocks {
    struct nettrace_header header;
    uint64_t start_ticks;
    uint64_t ticks_per_second; /* 0 until the header has been read */
    uint32_t pointer_size;

    struct nettrace_kind **kinds;
    size_t kind_count;
    size_t kind_capacity;
    size_t kind_bytes;
    struct map kinds_by_id;
    struct map sequences; /* from a thread to the number of its last event */
    uint64_t lost;
    struct nettrace_queue queue;
};

void nettrace_blocks_release(struct nettrace_blocks *self);

/* Each takes the body of the object of its name. The header comes first. Of a block that is cut
 * short, the whole records are used. */
bool nettrace_read_header(struct nettrace_blocks *self, struct cursor *body, struct error *err);
bool nettrace_read_metadata(struct nettrace_blocks *self, struct cursor *body, struct error *err);
bool nettrace_read_events(struct nettrace_blocks *self, struct cursor *body, struct error *err);
bool nettrace_read_sequence_point(struct nettrace_blocks *self, struct cursor *body,
                                  struct error *err);
