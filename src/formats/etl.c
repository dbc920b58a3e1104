#include "formats/etl.h"

#include "base/calendar.h"
#include "base/compiler.h"

#include <inttypes.h>

/* --- Buffers -------------------------------------------------------------------------------- */

bool etl_buffer_read(struct bytes bytes, uint32_t max_size, struct etl_buffer *buffer)
{
    enum { SEQUENCE_AT = 24, PROCESSOR_AT = 40, USED_AT = 48 };
    enum { FLAG_WIDE_PROCESSOR = 0x20, FLAG_COMPRESSED = 0x40, TYPE_FIRST = 4, TYPE_COUNT = 16 };
    struct cursor header = {.bytes = bytes};

    buffer->size = cursor_u32(&header);
    buffer->sequence = cursor_u64_at(&header, SEQUENCE_AT);
    cursor_seek(&header, PROCESSOR_AT);
    uint16_t processor = cursor_u16(&header);
    cursor_seek(&header, USED_AT);
    buffer->used = cursor_u32(&header);
    uint16_t flags = cursor_u16(&header);
    uint16_t type = cursor_u16(&header);

    buffer->processor = flags & FLAG_WIDE_PROCESSOR ? processor : processor & UINT8_MAX;
    buffer->is_compressed = flags & FLAG_COMPRESSED;
    buffer->starts_log = type == TYPE_FIRST;
    if (buffer->starts_log)
        max_size = ETL_BUFFER_MAX_SIZE;
    return bytes.size >= ETL_BUFFER_HEADER_SIZE && type < TYPE_COUNT &&
           buffer->size >= ETL_BUFFER_HEADER_SIZE && buffer->size <= max_size &&
           buffer->used >= ETL_BUFFER_HEADER_SIZE &&
           buffer->used <= (buffer->is_compressed ? max_size : buffer->size);
}

/* --- Records -------------------------------------------------------------------------------- */

enum { MARK_HEADER = 0xC0, MARK_MESSAGE = 0x90 };

enum layout { UNKNOWN, SYSTEM, COMPACT, PERFINFO, CLASSIC, INSTANCE, EVENT };

/* By a record's third byte. */
static const struct {
    enum layout layout;
    uint8_t pointer_size;
} forms[] = {
    [0x01] = {SYSTEM, 4},  [0x02] = {SYSTEM, 8},   [0x03] = {COMPACT, 4},  [0x04] = {COMPACT, 8},
    [0x0A] = {CLASSIC, 4}, [0x0B] = {INSTANCE, 4}, [0x10] = {PERFINFO, 4}, [0x11] = {PERFINFO, 8},
    [0x12] = {EVENT, 4},   [0x13] = {EVENT, 8},    [0x14] = {CLASSIC, 8},  [0x15] = {INSTANCE, 8},
};

static void take_ids(struct cursor *cursor, struct etl_record *record)
{
    uint32_t tid = cursor_u32(cursor);
    uint32_t pid = cursor_u32(cursor);

    record->tid = tid == UINT32_MAX ? -1 : (int64_t)tid;
    record->pid = pid == UINT32_MAX ? -1 : (int64_t)pid;
}

static void take_kernel(struct cursor *cursor, enum layout layout, struct etl_record *record)
{
    enum { COUNTER_COUNT = 0x07, HAS_PEBS_INDEX = 0x80 };

    record->kind = ETL_KERNEL;
    record->version = cursor_u8(cursor);
    uint8_t extras = cursor_u8(cursor);
    cursor_skip(cursor, 4); /* form, mark, size */
    record->opcode = cursor_u8(cursor);
    record->group = cursor_u8(cursor);
    if (layout != PERFINFO)
        take_ids(cursor, record);
    record->ticks = cursor_u64(cursor);
    if (layout == SYSTEM)
        cursor_skip(cursor, 8); /* ProcessorTime */
    /* The processor's own counters, where the trace asked for them. */
    cursor_skip(cursor, (size_t)8 * (extras & COUNTER_COUNT) + (extras & HAS_PEBS_INDEX ? 8 : 0));
}

static void take_classic(struct cursor *cursor, enum layout layout, struct etl_record *record)
{
    enum { INSTANCE_IDS_SIZE = 24 };

    record->kind = ETL_CLASSIC;
    cursor_skip(cursor, 4); /* size, form, mark */
    record->opcode = cursor_u8(cursor);
    record->level = cursor_u8(cursor);
    record->version = (uint8_t)cursor_u16(cursor);
    take_ids(cursor, record);
    record->ticks = cursor_u64(cursor);
    record->provider = guid_take(cursor);
    cursor_skip(cursor, 8); /* ProcessorTime */
    if (layout == INSTANCE)
        cursor_skip(cursor, INSTANCE_IDS_SIZE);
}

void etl_record_extend(struct etl_record *record, uint16_t type, struct bytes data)
{
    enum { RELATED_ACTIVITY = 1, SCHEMA = 11, TRAITS = 12 };

    if (type == RELATED_ACTIVITY)
        record->related_activity = data;
    else if (type == SCHEMA)
        record->schema = data;
    else if (type == TRAITS)
        record->traits = data;
}

static void take_extensions(struct cursor *cursor, struct etl_record *record)
{
    for (bool has_more = true; has_more && !cursor->failed;) {
        struct cursor ahead = *cursor;
        struct cursor item = cursor_part(cursor, cursor_u16(&ahead));

        cursor_skip(&item, 2);
        uint16_t type = cursor_u16(&item);
        has_more = cursor_u16(&item) & 1;
        etl_record_extend(record, type, cursor_take(&item, cursor_u16(&item)));
        cursor->failed |= item.failed;
    }
}

static void take_event(struct cursor *cursor, struct etl_record *record)
{
    enum { FLAG_EXTENDED = 0x1, FLAG_TEXT = 0x4 };

    record->kind = ETL_EVENT;
    cursor_skip(cursor, 4); /* size, form, mark */
    uint16_t flags = cursor_u16(cursor);
    cursor_skip(cursor, 2); /* EventProperty */
    take_ids(cursor, record);
    record->ticks = cursor_u64(cursor);
    record->provider = guid_take(cursor);
    record->id = cursor_u16(cursor);
    record->version = cursor_u8(cursor);
    record->channel = cursor_u8(cursor);
    record->level = cursor_u8(cursor);
    record->opcode = cursor_u8(cursor);
    record->task = cursor_u16(cursor);
    record->keywords = cursor_u64(cursor);
    cursor_skip(cursor, 8); /* ProcessorTime */
    record->activity = guid_take(cursor);
    record->is_text = flags & FLAG_TEXT;
    if (flags & FLAG_EXTENDED)
        take_extensions(cursor, record);
}

/* Its flags are those of TraceMessage. */
static void take_message(struct cursor *cursor, struct etl_record *record)
{
    enum { SEQUENCE = 0x1, GUID = 0x2, COMPONENT = 0x4, TIME = 0x18, IDS = 0x20 };

    record->kind = ETL_MESSAGE;
    cursor_skip(cursor, 4); /* size, mark */
    record->id = cursor_u16(cursor);
    uint16_t flags = cursor_u16(cursor);
    if (flags & SEQUENCE)
        cursor_skip(cursor, 4);
    if (flags & COMPONENT)
        cursor_skip(cursor, 4);
    else if (flags & GUID)
        record->provider = guid_take(cursor);
    if (flags & TIME)
        record->ticks = cursor_u64(cursor);
    if (flags & IDS)
        take_ids(cursor, record);
}

enum etl_step etl_next_record(struct cursor *records, struct etl_record *record)
{
    struct cursor rest = *records;
    struct cursor start = *records;
    uint16_t size = cursor_u16(&start);
    uint8_t form = cursor_u8(&start);
    uint8_t mark = cursor_u8(&start);

    if (cursor_left(records) == 0 || (size == UINT16_MAX && form == UINT8_MAX && mark == UINT8_MAX))
        return ETL_STEP_END;

    enum layout layout =
        mark == MARK_HEADER && form < COUNT_OF(forms) ? forms[form].layout : UNKNOWN;
    bool is_kernel = layout == SYSTEM || layout == COMPACT || layout == PERFINFO;
    if (layout == UNKNOWN && mark != MARK_MESSAGE)
        return ETL_STEP_DAMAGED;
    if (is_kernel)
        size = cursor_u16(&start);

    struct cursor cursor = cursor_part(&rest, size);
    *record = (struct etl_record){
        .pid = -1, .tid = -1, .pointer_size = layout == UNKNOWN ? 8 : forms[form].pointer_size};
    if (layout == EVENT)
        take_event(&cursor, record);
    else if (is_kernel)
        take_kernel(&cursor, layout, record);
    else if (layout == UNKNOWN)
        take_message(&cursor, record);
    else
        take_classic(&cursor, layout, record);
    if (cursor.failed)
        return ETL_STEP_DAMAGED;
    record->payload = bytes_skip(cursor.bytes, cursor.at);
    /* The last one need not have its padding. */
    if (!cursor_skip(records, ((size_t)size + 7) / 8 * 8))
        *records = (struct cursor){records->bytes, records->bytes.size};
    return ETL_STEP_RECORD;
}

/* --- The log's header ----------------------------------------------------------------------- */

bool etl_clock_time(const struct etl_clock *clock, uint64_t ticks, int64_t *time_ns)
{
    const uint64_t per_second = 10000000;

    if (clock->frequency == 0)
        return calendar_from_filetime(ticks, time_ns);

    bool is_early = ticks < clock->start_ticks;
    uint64_t span = is_early ? clock->start_ticks - ticks : ticks - clock->start_ticks;
    uint64_t seconds = span / clock->frequency;
    uint64_t units = seconds * per_second + span % clock->frequency * per_second / clock->frequency;
    return seconds <= UINT32_MAX &&
           calendar_from_filetime(is_early ? clock->start - units : clock->start + units, time_ns);
}

bool etl_is_at(struct bytes bytes)
{
    struct cursor record = {.bytes = bytes};

    cursor_skip(&record, ETL_BUFFER_HEADER_SIZE + 2);
    uint8_t form = cursor_u8(&record);
    uint8_t mark = cursor_u8(&record);
    cursor_skip(&record, 2);
    return cursor_u16(&record) == 0 && !record.failed && mark == MARK_HEADER &&
           form < COUNT_OF(forms) && forms[form].layout == SYSTEM;
}

/* The payload is a TRACE_LOGFILE_HEADER. */
bool etl_header_of(const struct etl_record *record, struct etl_header *header)
{
    enum { MODE_AT = 32, POINTER_SIZE_AT = 44, MODE_CIRCULAR = 0x2 };
    enum { CLOCK_SYSTEM_TIME = 2, CLOCK_CYCLES = 3 };
    struct cursor fields = {.bytes = record->payload};

    if (record->kind != ETL_KERNEL || record->group != 0 || record->opcode != 0)
        return false;
    header->buffer_size = cursor_u32(&fields);
    cursor_seek(&fields, MODE_AT);
    header->is_circular = cursor_u32(&fields) & MODE_CIRCULAR;
    header->buffers_written = cursor_u32(&fields);
    cursor_seek(&fields, POINTER_SIZE_AT);
    size_t pointer_size = cursor_u32(&fields) == 4 ? 4 : 8;
    header->events_lost = cursor_u32(&fields);
    uint64_t megahertz = cursor_u32(&fields);
    cursor_skip(&fields, 2 * pointer_size); /* LoggerName, LogFileName */
    header->zone = time_zone_take(&fields);
    cursor_skip(&fields, 4 + 8); /* padding, BootTime */
    uint64_t frequency = cursor_u64(&fields);
    uint64_t start = cursor_u64(&fields);
    uint32_t clock = cursor_u32(&fields);
    header->buffers_lost = cursor_u32(&fields);
    if (fields.failed)
        return false;

    cursor_utf16(&fields); /* the session's name */
    header->file_name = cursor_utf16(&fields);
    if (clock == CLOCK_CYCLES)
        frequency = megahertz * 1000000;
    header->clock =
        (struct etl_clock){record->ticks, start, clock == CLOCK_SYSTEM_TIME ? 0 : frequency};
    return true;
}

bool etl_header_read(struct bytes start, struct etl_header *header, struct error *err)
{
    struct cursor records = {.bytes = bytes_skip(start, ETL_BUFFER_HEADER_SIZE)};
    struct etl_record record;

    if (etl_next_record(&records, &record) != ETL_STEP_RECORD || !etl_header_of(&record, header))
        return error_set(err, "its header is cut short or damaged");
    if (header->buffer_size > ETL_BUFFER_MAX_SIZE)
        return error_set(err,
                         "it claims buffers of %" PRIu32 " bytes, more than the limit of %d MB",
                         header->buffer_size, ETL_BUFFER_MAX_SIZE >> 20);
    if (header->buffer_size < ETL_BUFFER_HEADER_SIZE)
        return error_set(err, "its header is damaged: it claims buffers of %" PRIu32 " bytes",
                         header->buffer_size);
    return true;
}
