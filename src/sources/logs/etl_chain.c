#include "sources/logs/etl_chain.h"

#include "base/hash.h"
#include "formats/xpress.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WINDOW_SIZE = 16 << 10, RECENT_COUNT = 4096 };

void etl_chain_release(struct etl_chain *chain)
{
    buffer_release(&chain->packed);
    free(chain->recent);
    chain->recent = NULL;
}

/* Among other bytes, a header must be more than possible to be believed. */
static bool is_likely(const struct etl_chain *chain, struct bytes bytes, struct etl_buffer *buffer)
{
    struct cursor start = {.bytes = bytes};

    if (!etl_buffer_read(bytes, chain->max_size, buffer))
        return false;
    if (buffer->starts_log)
        return etl_is_at(bytes);
    /* The second number is the fill level once more. */
    return buffer->is_compressed
               ? cursor_u32_at(&start, 4) == buffer->used && buffer->size < buffer->used
               : buffer->size == chain->header.buffer_size && buffer->used % 8 == 0 &&
                     cursor_u32_at(&start, ETL_BUFFER_HEADER_SIZE) >> 31;
}

/* Finds the first buffer from link->offset on, or else leaves that at the end of the file.
 * *is_blank is cleared if what was passed over is not all zeros. */
static bool search(struct etl_chain *chain, struct etl_link *link, bool *is_blank)
{
    uint8_t window[WINDOW_SIZE + ETL_START_SIZE];
    size_t size = input_read_at(chain->input, link->offset, window, ETL_BUFFER_HEADER_SIZE);

    if (etl_buffer_read((struct bytes){window, size}, chain->max_size, &link->buffer))
        return true;
    while ((size = input_read_at(chain->input, link->offset, window, sizeof window)) > 0) {
        for (size_t at = 0; at < size && at < WINDOW_SIZE; at++, link->offset++) {
            if (is_likely(chain, (struct bytes){window + at, size - at}, &link->buffer))
                return true;
            *is_blank &= window[at] == 0;
        }
    }
    return false;
}

static void begin_log(struct etl_chain *chain, uint64_t offset)
{
    uint8_t start[ETL_HEAD_SIZE];
    size_t size = input_read_at(chain->input, offset, start, sizeof start);
    struct etl_header header;
    struct error ignored;

    if (etl_header_read((struct bytes){start, size}, &header, &ignored)) {
        chain->header = header;
        chain->header.file_name = (struct bytes){0};
        chain->count = 0;
    }
}

/* A file that was given its size beforehand ends in zeros, and that is no damage. */
static enum etl_step end_walk(struct etl_chain *chain, bool is_blank, struct error *err)
{
    chain->has_ended = true;
    if (!is_blank)
        error_format(err, "damaged or cut short from byte %" PRIu64 " on", chain->offset);
    else if (!chain->is_damaged && !chain->header.is_circular &&
             chain->count < chain->header.buffers_written)
        error_format(err, "cut short: it has %" PRIu32 " of its %" PRIu32 " buffers", chain->count,
                     chain->header.buffers_written);
    else
        return ETL_STEP_END;
    return ETL_STEP_DAMAGED;
}

enum etl_step etl_chain_next(struct etl_chain *chain, struct etl_link *link, struct error *err)
{
    uint64_t expected = chain->offset;
    bool is_blank = true;

    if (chain->has_ended)
        return ETL_STEP_END;
    if (chain->max_size < chain->header.buffer_size)
        chain->max_size = chain->header.buffer_size;
    link->offset = expected;
    if (!search(chain, link, &is_blank))
        return end_walk(chain, is_blank, err);
    chain->offset = link->offset;
    if (link->offset > expected) {
        chain->is_damaged = true;
        error_format(err,
                     "damaged at byte %" PRIu64 ": no buffer starts there; %" PRIu64
                     " bytes are skipped",
                     expected, link->offset - expected);
        return ETL_STEP_DAMAGED;
    }
    if (link->buffer.starts_log)
        begin_log(chain, link->offset);
    chain->offset += link->buffer.size;
    chain->count++;
    return ETL_STEP_RECORD;
}

/* Every processor's reader passes the same headers at about the same time. */
bool etl_chain_find(struct etl_chain *chain, uint64_t offset, struct etl_link *link)
{
    bool is_blank = true;

    if (!chain->recent)
        chain->recent = calloc(RECENT_COUNT, sizeof *chain->recent);

    struct etl_link *slot =
        chain->recent ? &chain->recent[hash_number(offset) % RECENT_COUNT] : NULL;
    if (slot && slot->offset == offset && slot->buffer.size > 0) {
        *link = *slot;
        return true;
    }
    link->offset = offset;
    if (!search(chain, link, &is_blank))
        return false;
    if (slot)
        *slot = *link;
    return true;
}

static bool read_body(struct etl_chain *chain, const struct etl_link *link, size_t size,
                      struct buffer *body, struct error *err)
{
    body->limit = ETL_BUFFER_MAX_SIZE;
    buffer_truncate(body, 0);

    char *room = buffer_reserve(body, size);
    if (!room)
        return size == 0 || error_no_memory(err);
    body->size = input_read_at(chain->input, link->offset + ETL_BUFFER_HEADER_SIZE, room, size);
    chain->is_damaged |= body->size < size;
    return body->size == size || error_set(err, "cut short at byte %" PRIu64,
                                           link->offset + ETL_BUFFER_HEADER_SIZE + body->size);
}

bool etl_chain_load(struct etl_chain *chain, const struct etl_link *link, struct buffer *records,
                    struct error *err)
{
    size_t size = link->buffer.used - ETL_BUFFER_HEADER_SIZE;

    if (!link->buffer.is_compressed || size == 0)
        return read_body(chain, link, size, records, err);

    bool is_whole =
        read_body(chain, link, link->buffer.size - ETL_BUFFER_HEADER_SIZE, &chain->packed, err);
    records->limit = ETL_BUFFER_MAX_SIZE;
    buffer_truncate(records, 0);

    uint8_t *room = (uint8_t *)buffer_reserve(records, size);
    if (!room)
        return error_no_memory(err);

    size_t inflated = xpress_inflate(bytes_from_text(buffer_text(&chain->packed)), room, size);
    if (is_whole && inflated < size)
        return error_set(err,
                         "damaged at byte %" PRIu64 ": the buffer does not inflate, and is skipped",
                         link->offset);
    records->size = inflated;
    return is_whole;
}
