/* The bytes and the names of a spool's files, as docs/spool.md describes them. Any thread.
 *
 * A position counts the values that one output has ever spooled, so the difference of two is an
 * exact number of values, even where the records between them are lost. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"

enum {
    SPOOL_VERSION = 1,
    SPOOL_HEADER_BYTES = 32,
    SPOOL_RECORD_OVERHEAD = 24,
};

struct spool_name {
    char string[sizeof "0123456789abcdef-0123456789abcdef.spool"];
};

struct spool_header {
    uint32_t version;   /* 0 if the bytes are no header */
    uint64_t delivered; /* all before this position needs no sending; 0 if that is not known */
};

struct spool_record {
    uint64_t position; /* of its first value */
    uint32_t values;
    struct text batch;
};

struct spool_name spool_format_name(uint64_t key, uint64_t position);
/* False for any name that spool_format_name does not give. */
bool spool_parse_name(const char *name, uint64_t *key, uint64_t *position);

void spool_add_header(struct buffer *file, uint64_t delivered);
struct spool_header spool_parse_header(struct bytes file);

void spool_add_record(struct buffer *file, struct spool_record record);
/* The next whole record that lies between the two positions, passing over any damage. It points
 * into the cursor's bytes. False at the end. */
bool spool_next_record(struct cursor *file, uint64_t from, uint64_t to,
                       struct spool_record *record);
