/* Writes a frame as a counter DLL gives it: a PERF_OBJECT_TYPE and all that follows one. winperf.h
 * has the layout, and formats/perf_block.h reads it. */
#pragma once
#include "model/frame.h"

/* What Windows decides. */
struct block_context {
    /* The indexes of the object's texts. Its counters' follow in the schema's order, in steps of
     * two; bases have none. */
    uint32_t first_name;
    uint32_t first_help;
    uint64_t ticks_per_second; /* of the clock in the block's header */
};

/* Adds a multiple of 8 bytes, in which every number is aligned. The object has instances, though
 * perhaps none just now. A block cannot say that a cell is absent, so that is 0 in it. */
void block_add_object(struct buffer *out, const struct frame *frame,
                      const struct block_context *context);

/* Without its `#number`: whoever reads the block numbers namesakes. */
struct text block_plain_name(struct instance instance);
