#include "formats/nettrace.h"

#include "formats/nettrace_blocks.h"

#include <inttypes.h>
#include <stdlib.h>

#define SERIALIZATION "!FastSerialization.1"
#define OBJECT_START "\5\5\1" /* an object, then its type, whose own type is null */
#define OBJECT_END "\6"

enum {
    TAG_NULL = 1, /* in place of an object, it ends the stream */
    NEWEST_VERSION = 5,
    OLDEST_VERSION = 4,
    HEADER_SIZE = 48,
    MAX_TYPE_NAME = 64,
    MAX_OBJECT = NETTRACE_MAX_BLOCK + 2 * MAX_TYPE_NAME,
    SLICE_SIZE = 16 << 10, /* of what is pushed, so that little more than a block is kept */
};

enum stage { AT_START, AT_OBJECT, AT_END };
enum step { STEP_DONE, STEP_SHORT, STEP_FAILED };

struct nettrace {
    struct nettrace_blocks blocks;
    enum stage stage;
    struct buffer pending; /* from the start of an object */
    uint64_t offset;       /* of that, in the stream */
};

struct object {
    struct text type;
    uint32_t version;
    uint32_t oldest_reader;
    uint32_t size;
};

static const struct {
    const char *type;
    bool (*read)(struct nettrace_blocks *self, struct cursor *body, struct error *err);
} block_readers[] = {
    {"EventBlock", nettrace_read_events},
    {"MetadataBlock", nettrace_read_metadata},
    {"SPBlock", nettrace_read_sequence_point},
};

struct nettrace *nettrace_new(void)
{
    struct nettrace *reader = calloc(1, sizeof *reader);

    if (reader)
        reader->pending.limit = MAX_OBJECT + SLICE_SIZE;
    return reader;
}

void nettrace_free(struct nettrace *reader)
{
    if (!reader)
        return;
    nettrace_blocks_release(&reader->blocks);
    buffer_release(&reader->pending);
    free(reader);
}

const struct nettrace_header *nettrace_header(const struct nettrace *reader)
{
    return reader->blocks.ticks_per_second > 0 ? &reader->blocks.header : NULL;
}

static enum step refuse_version(uint32_t version, struct error *err)
{
    error_format(err, "it is in version %" PRIu32 " of nettrace, and tacho reads only %d and %d",
                 version, OLDEST_VERSION, NEWEST_VERSION);
    return STEP_FAILED;
}

static enum step refuse(const char *why, struct error *err)
{
    error_format(err, "%s", why);
    return STEP_FAILED;
}

static enum step read_start(struct cursor *stream, struct error *err)
{
    struct bytes magic = cursor_take(stream, sizeof NETTRACE_MAGIC - 1);
    uint32_t size = cursor_u32(stream);

    if (magic.size > 0 && !text_is(bytes_as_text(magic), NETTRACE_MAGIC))
        return refuse("it is not a nettrace stream", err);
    /* From version 6 on, a zero and the version stand here. */
    if (size == 0) {
        uint32_t version = cursor_u32(stream);

        return stream->failed ? STEP_SHORT : refuse_version(version, err);
    }

    struct bytes name = cursor_take(stream, sizeof SERIALIZATION - 1);
    if (stream->failed)
        return STEP_SHORT;
    if (size != name.size || !text_is(bytes_as_text(name), SERIALIZATION))
        return refuse("it is not a nettrace stream", err);
    return STEP_DONE;
}

/* Leaves the cursor, which starts at reader->offset, at the body. */
static enum step read_type(const struct nettrace *reader, struct cursor *stream,
                           struct object *object, struct error *err)
{
    struct bytes start = cursor_take(stream, sizeof OBJECT_START - 1);

    object->version = cursor_u32(stream);
    object->oldest_reader = cursor_u32(stream);

    uint32_t name_size = cursor_u32(stream);
    if ((start.size > 0 && !text_is(bytes_as_text(start), OBJECT_START)) ||
        name_size > MAX_TYPE_NAME)
        return refuse("no block starts here", err);
    object->type = bytes_as_text(cursor_take(stream, name_size));
    cursor_skip(stream, 1);
    object->size = HEADER_SIZE;
    if (!text_is(object->type, "Trace")) {
        object->size = cursor_u32(stream);
        cursor_skip(stream, (4 - (reader->offset + stream->at) % 4) % 4);
    }
    if (object->size > NETTRACE_MAX_BLOCK) {
        error_format(err, "a block is larger than the limit of %d MiB", NETTRACE_MAX_BLOCK >> 20);
        return STEP_FAILED;
    }
    return stream->failed ? STEP_SHORT : STEP_DONE;
}

static enum step read_body(struct nettrace *reader, const struct object *object,
                           struct cursor *body, struct error *err)
{
    bool is_header = text_is(object->type, "Trace");

    if (is_header == (nettrace_header(reader) != NULL))
        return refuse(is_header ? "it has a second header" : "it has no header", err);
    if (is_header && (object->version < OLDEST_VERSION || object->oldest_reader > NEWEST_VERSION))
        return refuse_version(object->version, err);
    if (is_header)
        return nettrace_read_header(&reader->blocks, body, err) ? STEP_DONE : STEP_FAILED;
    for (size_t i = 0; i < COUNT_OF(block_readers); i++) {
        if (text_is(object->type, block_readers[i].type))
            return block_readers[i].read(&reader->blocks, body, err) ? STEP_DONE : STEP_FAILED;
    }
    return STEP_DONE;
}

static enum step read_object(struct nettrace *reader, struct cursor *stream, struct error *err)
{
    struct object object;
    enum step step = read_type(reader, stream, &object, err);

    if (step != STEP_DONE)
        return step;

    struct cursor body = cursor_part(stream, object.size);
    struct bytes end = cursor_take(stream, 1);
    if (stream->failed)
        return STEP_SHORT;
    if (!bytes_start_with(end, TEXT_OF(OBJECT_END)))
        return refuse("a block does not end where it says", err);
    return read_body(reader, &object, &body, err);
}

static enum step read_next(struct nettrace *reader, struct cursor *stream, struct error *err)
{
    if (reader->stage == AT_END)
        return refuse("more follows the end of the trace", err);
    if (reader->stage == AT_START) {
        enum step step = read_start(stream, err);

        reader->stage = step == STEP_DONE ? AT_OBJECT : AT_START;
        return step;
    }
    if (stream->bytes.data[0] != TAG_NULL || !nettrace_header(reader))
        return read_object(reader, stream, err);
    cursor_skip(stream, 1);
    reader->stage = AT_END;
    return STEP_DONE;
}

static bool read_pending(struct nettrace *reader, struct error *err)
{
    struct bytes rest = bytes_from_text(buffer_text(&reader->pending));
    enum step step = STEP_DONE;

    while (step == STEP_DONE && rest.size > 0) {
        struct cursor stream = {rest};

        if ((step = read_next(reader, &stream, err)) == STEP_DONE) {
            reader->offset += stream.at;
            rest = bytes_skip(rest, stream.at);
        }
    }
    if (rest.size > 0 && rest.size < reader->pending.size)
        memmove(reader->pending.data, rest.data, rest.size);
    buffer_truncate(&reader->pending, rest.size);
    return step != STEP_FAILED;
}

bool nettrace_push(struct nettrace *reader, struct bytes bytes, struct error *err)
{
    for (; bytes.size > 0; bytes = bytes_skip(bytes, SLICE_SIZE)) {
        buffer_add(&reader->pending, bytes_as_text(bytes_head(bytes, SLICE_SIZE)));
        if (reader->pending.failed ? error_no_memory(err) : read_pending(reader, err))
            continue;
        nettrace_flush(reader);
        return nettrace_header(reader) &&
               error_wrap(err, "damaged at byte %" PRIu64, reader->offset);
    }
    return true;
}

void nettrace_flush(struct nettrace *reader)
{
    nettrace_queue_ripen(&reader->blocks.queue, INT64_MAX);
}

bool nettrace_next(struct nettrace *reader, struct nettrace_event *event)
{
    return nettrace_queue_take(&reader->blocks.queue, event);
}

uint64_t nettrace_take_lost(struct nettrace *reader)
{
    uint64_t lost = reader->blocks.lost;

    reader->blocks.lost = 0;
    return lost;
}

bool nettrace_finish(struct nettrace *reader, struct error *err)
{
    struct cursor stream = {bytes_from_text(buffer_text(&reader->pending))};
    struct object object;

    if (nettrace_header(reader) && read_type(reader, &stream, &object, err) == STEP_DONE) {
        struct cursor body = {bytes_head(bytes_skip(stream.bytes, stream.at), object.size)};

        read_body(reader, &object, &body, err);
    }
    nettrace_flush(reader);
    return reader->stage == AT_END ||
           error_set(err, "it is cut short at byte %" PRIu64, reader->offset + stream.bytes.size);
}
