#include "sources/logs/capture_writer.h"

#include "base/quantity.h"
#include "formats/capture.h"
#include "os/disk.h"

#include <stdlib.h>
#include <uv.h>

enum { STANDARD_OUTPUT = 1, FILE_MODE = 0666 };

struct capture_writer {
    const char *name;
    uv_file file;
    bool owns_file;
    struct buffer headers; /* that have yet to go out */
    struct buffer round;
};

static bool create_file(struct capture_writer *writer, bool may_overwrite, struct error *err)
{
    int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | (may_overwrite ? UV_FS_O_TRUNC : UV_FS_O_EXCL);
    uv_fs_t request;

    writer->file = DISK_CALL(&request, uv_fs_open, writer->name, flags, FILE_MODE);
    writer->owns_file = writer->file >= 0;
    if (writer->file == UV_EEXIST)
        return error_set(err, "%s exists; --force overwrites it", writer->name);
    return writer->owns_file ||
           error_set(err, "cannot create %s: %s", writer->name, uv_strerror(writer->file));
}

struct capture_writer *capture_writer_open(const char *path, bool may_overwrite, struct error *err)
{
    bool is_standard = text_is(text_from(path), "-");
    struct capture_writer *writer = malloc(sizeof *writer);

    if (!writer) {
        error_no_memory(err);
        return NULL;
    }
    *writer = (struct capture_writer){
        .name = is_standard ? "standard output" : path,
        .file = STANDARD_OUTPUT,
        .headers = {.limit = CAPTURE_HEADER_SIZE + CAPTURE_RECORD_HEADER_SIZE},
        .round = {.limit = CAPTURE_MAX_PAYLOAD},
    };
    if (!is_standard && !create_file(writer, may_overwrite, err)) {
        free(writer);
        return NULL;
    }
    capture_add_header(&writer->headers);
    return writer;
}

void capture_writer_close(struct capture_writer *writer)
{
    if (!writer)
        return;
    if (writer->owns_file)
        disk_close(writer->file);
    buffer_release(&writer->headers);
    buffer_release(&writer->round);
    free(writer);
}

static bool write_all(const struct capture_writer *writer, struct text bytes, struct error *err)
{
    int result = disk_write_all(writer->file, -1, &bytes);

    return result == 0 ||
           error_set(err, "cannot write to %s: %s", writer->name, uv_strerror(result));
}

static bool write_record(struct capture_writer *writer, enum capture_kind kind, uint64_t argument,
                         struct text payload, struct error *err)
{
    capture_add_record(&writer->headers,
                       (struct capture_record){kind, (uint32_t)payload.size, argument});
    if (writer->headers.failed)
        return error_no_memory(err);

    bool is_written =
        write_all(writer, buffer_text(&writer->headers), err) && write_all(writer, payload, err);
    buffer_truncate(&writer->headers, 0);
    return is_written;
}

bool capture_writer_add_table(struct capture_writer *writer, enum perf_table table,
                              struct bytes pairs, struct error *err)
{
    return write_record(writer, CAPTURE_TABLE, table, bytes_as_text(pairs), err);
}

bool capture_writer_add_block(struct capture_writer *writer, struct bytes block, struct error *err)
{
    if (block.size > writer->round.limit - writer->round.size)
        return error_set(err, "a round is larger than the limit of %s",
                         quantity_size(writer->round.limit).string);
    buffer_add(&writer->round, bytes_as_text(block));
    return !writer->round.failed || error_no_memory(err);
}

bool capture_writer_end_round(struct capture_writer *writer, int64_t time_ns, struct error *err)
{
    bool is_written =
        write_record(writer, CAPTURE_ROUND, (uint64_t)time_ns, buffer_text(&writer->round), err);

    buffer_truncate(&writer->round, 0);
    return is_written;
}

bool capture_writer_finish(struct capture_writer *writer, struct error *err)
{
    return write_record(writer, CAPTURE_END, 0, (struct text){0}, err);
}
