/* The ETL container, in which Windows keeps event traces (.etl) and counter logs (.blg): a chain
 * of buffers, each a header and then records. Nothing is copied or allocated, and the bytes may be
 * anything. */
#pragma once
#include "base/error.h"
#include "base/guid.h"
#include "formats/time_zone.h"

enum {
    ETL_BUFFER_HEADER_SIZE = 72,
    ETL_BUFFER_MAX_SIZE = 16 << 20,
    ETL_START_SIZE = 80,      /* enough for etl_is_at */
    ETL_HEAD_SIZE = 16 << 10, /* enough for etl_header_read */
};

struct etl_buffer {
    uint32_t size; /* in the file */
    uint32_t used; /* once inflated; both include the header */
    uint64_t sequence;
    uint16_t processor;
    bool is_compressed;
    bool starts_log;
};

/* False for what cannot be the header of a buffer of at most that size. */
bool etl_buffer_read(struct bytes bytes, uint32_t max_size, struct etl_buffer *buffer);

enum etl_kind {
    ETL_KERNEL,  /* of the kernel's logger: a group and an opcode tell what it is */
    ETL_CLASSIC, /* a class of events, as `provider`, and an opcode */
    ETL_EVENT,   /* a provider and an id, or TraceLogging's description of itself */
    ETL_MESSAGE, /* of WPP, whose format is in the writer's symbols */
};

/* What a kind does not have is 0. */
struct etl_record {
    enum etl_kind kind;
    uint64_t ticks;   /* see etl_clock */
    int64_t pid, tid; /* -1 when it does not say */
    struct guid provider;
    struct guid activity;
    uint64_t keywords;
    uint16_t id, task;
    uint8_t group, opcode, version, level, channel;
    uint8_t pointer_size;
    bool is_text; /* the payload is one UTF-16 string */
    struct bytes payload;
    struct bytes related_activity, schema, traits; /* see etl_record_extend */
};

/* What tells it from its provider's other events. */
static inline uint16_t etl_record_number(const struct etl_record *record)
{
    return record->kind == ETL_KERNEL || record->kind == ETL_CLASSIC ? record->opcode : record->id;
}

enum etl_step { ETL_STEP_RECORD, ETL_STEP_DAMAGED, ETL_STEP_END };

/* Takes the next record of a buffer's content. After damage, the cursor is where it was. */
enum etl_step etl_next_record(struct cursor *records, struct etl_record *record);
/* Gives a record one of ETW's items of extended data. */
void etl_record_extend(struct etl_record *record, uint16_t type, struct bytes data);

struct etl_clock {
    uint64_t start_ticks;
    uint64_t start;     /* a FILETIME */
    uint64_t frequency; /* 0 when ticks are FILETIMEs already */
};

/* False for what is no moment that tacho can hold. */
bool etl_clock_time(const struct etl_clock *clock, uint64_t ticks, int64_t *time_ns);

/* What the first record says of the whole log. */
struct etl_header {
    uint32_t buffer_size;
    uint32_t buffers_written;
    uint32_t events_lost, buffers_lost;
    bool is_circular;
    struct etl_clock clock;
    struct time_zone zone;
    struct bytes file_name; /* in UTF-16 */
};

/* Whether the bytes start a log. */
bool etl_is_at(struct bytes bytes);
bool etl_header_read(struct bytes start, struct etl_header *header, struct error *err);
/* False if the record is not such a first one. */
bool etl_header_of(const struct etl_record *record, struct etl_header *header);
