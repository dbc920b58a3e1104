/* The file that `tacho dump --save` writes: name tables and rounds of blocks, as Windows gave them.
 * docs/capture-format.md has the layout. */
#pragma once
#include "base/buffer.h"
#include "formats/perf_block.h"
#include "formats/perf_names.h"

enum {
    CAPTURE_VERSION = 1,
    CAPTURE_HEADER_SIZE = 12,
    CAPTURE_RECORD_HEADER_SIZE = 20,
    CAPTURE_MAX_PAYLOAD = PERF_BLOCK_MAX_SIZE,
};

enum capture_kind { CAPTURE_TABLE, CAPTURE_ROUND, CAPTURE_END };

/* What precedes a payload. */
struct capture_record {
    enum capture_kind kind;
    uint32_t size;     /* of the payload */
    uint64_t argument; /* a table's enum perf_table, or a round's time_ns */
};

void capture_add_header(struct buffer *out);
/* The caller writes the payload after it. */
void capture_add_record(struct buffer *out, struct capture_record record);

/* Whether the bytes start with a capture's magic. */
bool capture_is_at(struct bytes bytes);
/* Fails for a header that is cut, or of a version that this program does not know. */
bool capture_check_header(struct bytes bytes, struct error *err);
/* False if no sound record starts here. Its payload is not looked at, and may be said to pass
 * CAPTURE_MAX_PAYLOAD. */
bool capture_read_record(struct bytes bytes, struct capture_record *record);
