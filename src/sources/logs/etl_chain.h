/* The chain of buffers in an ETL file, and the way back onto it after damage. Start one with its
 * input and its header. */
#pragma once
#include "base/buffer.h"
#include "formats/etl.h"
#include "sources/logs/input.h"

struct etl_chain {
    struct input *input;
    struct etl_header header; /* of the log in which the walk is: files can be joined end to end */

    /* Private. */
    uint64_t offset;
    uint32_t count; /* of that log's buffers so far */
    uint32_t max_size;
    bool is_damaged, has_ended;
    struct buffer packed;
    struct etl_link *recent;
};

struct etl_link {
    uint64_t offset;
    struct etl_buffer buffer;
};

void etl_chain_release(struct etl_chain *chain);

/* Walks the file once, and only forwards. ETL_STEP_RECORD stands for a buffer. */
enum etl_step etl_chain_next(struct etl_chain *chain, struct etl_link *link, struct error *err);
/* After that walk: the buffer at the offset, or else the next. False when there is none. */
bool etl_chain_find(struct etl_chain *chain, uint64_t offset, struct etl_link *link);

/* Replaces `records` with a buffer's, inflated. False for damage; what comes before a cut is kept
 * even so. */
bool etl_chain_load(struct etl_chain *chain, const struct etl_link *link, struct buffer *records,
                    struct error *err);
