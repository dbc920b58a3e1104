#include "formats/capture.h"

#include <inttypes.h>

#define MAGIC "TACHOCAP"

enum { TAG_SIZE = 4 };

static const char *const tags[] = {
    [CAPTURE_TABLE] = "TABL",
    [CAPTURE_ROUND] = "ROUN",
    [CAPTURE_END] = "DONE",
};

static void add_number(struct buffer *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(out, (char)(value >> 8 * i & 0xFF));
}

/* A reader that trusted a damaged size would lose all that follows. */
static uint32_t check_of(struct capture_record record)
{
    return ~(record.size ^ (uint32_t)record.argument ^ (uint32_t)(record.argument >> 32));
}

void capture_add_header(struct buffer *out)
{
    buffer_add_string(out, MAGIC);
    add_number(out, CAPTURE_VERSION, 4);
}

void capture_add_record(struct buffer *out, struct capture_record record)
{
    buffer_add_string(out, tags[record.kind]);
    add_number(out, record.size, 4);
    add_number(out, record.argument, 8);
    add_number(out, check_of(record), 4);
}

bool capture_is_at(struct bytes bytes)
{
    return bytes_start_with(bytes, TEXT_OF(MAGIC));
}

bool capture_check_header(struct bytes bytes, struct error *err)
{
    struct cursor header = {.bytes = bytes};

    cursor_skip(&header, TEXT_OF(MAGIC).size);
    uint32_t version = cursor_u32(&header);
    if (header.failed || version == 0)
        return error_set(err, "it is a capture whose header is damaged");
    if (version > CAPTURE_VERSION)
        return error_set(err,
                         "it is a capture of format version %" PRIu32 ", and this tacho reads "
                         "only up to version %d: use a newer tacho",
                         version, CAPTURE_VERSION);
    return true;
}

bool capture_read_record(struct bytes bytes, struct capture_record *record)
{
    struct cursor header = {.bytes = bytes};
    struct text tag = bytes_as_text(cursor_take(&header, TAG_SIZE));

    record->size = cursor_u32(&header);
    record->argument = cursor_u64(&header);
    if (cursor_u32(&header) != check_of(*record) || header.failed)
        return false;
    for (record->kind = 0; record->kind < COUNT_OF(tags); record->kind++) {
        if (text_is(tag, tags[record->kind]))
            return record->argument <=
                   (record->kind == CAPTURE_TABLE ? PERF_TABLE_COUNT - 1 : INT64_MAX);
    }
    return false;
}
