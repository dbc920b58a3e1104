#include "sources/logs/input.h"

#include "base/buffer.h"
#include "base/encoding.h"
#include "os/disk.h"
#include "os/pipe.h"
#include "os/signals.h"
#include "sources/logs/etl_file.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <uv.h>

enum { STANDARD_INPUT = 0, CHUNK_SIZE = 64 << 10, MAX_MARKED_BYTES = 16 << 20 };

struct input {
    char *name;
    uv_file file;
    bool owns_file;
    struct buffer held;
    size_t start; /* in held, of what has not been skipped */
    uint64_t offset;
    uint64_t size;
    bool can_seek;
    bool is_read_anywhere;
    bool is_marked;
    uint64_t mark;
    bool keeps_up;
    bool follows;
    bool is_idle;
    bool has_ended;
    int failure; /* libuv's code, or 0 */
};

static bool open_file(struct input *input, const char *path, struct error *err)
{
    uv_fs_t request;

    input->file = uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY, 0, NULL);
    uv_fs_req_cleanup(&request);
    input->owns_file = input->file >= 0;
    return input->owns_file || error_set(err, "cannot open %s: %s", path, uv_strerror(input->file));
}

static void measure(struct input *input)
{
    uv_fs_t request;

    if (uv_fs_fstat(NULL, &request, input->file, NULL) == 0 &&
        (request.statbuf.st_mode & S_IFMT) == S_IFREG) {
        input->size = request.statbuf.st_size;
        input->can_seek = input->owns_file; /* standard input may start anywhere in its file */
    }
    uv_fs_req_cleanup(&request);
}

struct input *input_open(const char *path, struct error *err)
{
    bool is_standard = text_is(text_from(path), "-");
    struct input *input = calloc(1, sizeof *input);

    if (!input ||
        !(input->name = text_duplicate(text_from(is_standard ? "standard input" : path)))) {
        error_no_memory(err);
    } else if (is_standard || open_file(input, path, err)) {
        if (is_standard)
            input->file = STANDARD_INPUT;
        measure(input);
        input->held.limit = (size_t)2 * INPUT_MAX_PEEK + CHUNK_SIZE;
        return input;
    }
    input_close(input);
    return NULL;
}

void input_close(struct input *input)
{
    uv_fs_t request;

    if (!input)
        return;
    if (input->owns_file) {
        uv_fs_close(NULL, &request, input->file, NULL);
        uv_fs_req_cleanup(&request);
    }
    buffer_release(&input->held);
    free(input->name);
    free(input);
}

const char *input_name(const struct input *input)
{
    return input->name;
}

bool input_is_file(const struct input *input, const char *path)
{
    uv_fs_t own;
    uv_fs_t named;
    bool has_own = uv_fs_fstat(NULL, &own, input->file, NULL) == 0;
    bool is_same = uv_fs_stat(NULL, &named, path, NULL) == 0 && has_own &&
                   own.statbuf.st_dev == named.statbuf.st_dev &&
                   own.statbuf.st_ino == named.statbuf.st_ino;

    uv_fs_req_cleanup(&own);
    uv_fs_req_cleanup(&named);
    return is_same;
}

uint64_t input_size(const struct input *input)
{
    return input->size;
}

uint64_t input_offset(const struct input *input)
{
    return input->offset;
}

static struct bytes ahead(const struct input *input)
{
    return bytes_skip(bytes_from_text(buffer_text(&input->held)), input->start);
}

/* Only once they outweigh the rest, so that moving costs no more than reading did. */
static void drop_skipped(struct input *input)
{
    struct bytes kept = ahead(input);

    if (input->start < kept.size || (input->is_marked && !input->can_seek))
        return;
    if (kept.size > 0)
        memmove(input->held.data, kept.data, kept.size);
    buffer_truncate(&input->held, kept.size);
    input->start = 0;
}

static void read_chunk(struct input *input)
{
    uv_fs_t request;
    int size = UV_ENOMEM;

    input->is_idle = input->keeps_up && !input->can_seek && !pipe_wait(input->file, 0);
    if (input->is_idle)
        return;
    drop_skipped(input);
    uv_buf_t room = uv_buf_init(buffer_reserve(&input->held, CHUNK_SIZE), CHUNK_SIZE);
    if (room.base) {
        int64_t at = input->can_seek ? (int64_t)(input->offset + ahead(input).size) : -1;

        size = uv_fs_read(NULL, &request, input->file, &room, 1, at, NULL);
        uv_fs_req_cleanup(&request);
    }
    if (size > 0) {
        input->held.size += (size_t)size;
    } else if (size == 0 && input->follows) {
        input->is_idle = true;
    } else if (size != UV_EINTR || signals_stop_is_requested()) {
        input->has_ended = true;
        /* That is how a pipe ends on Windows. */
        input->failure = size == UV_EOF || size == UV_EINTR ? 0 : size;
    }
}

struct bytes input_peek_all(struct input *input, size_t size)
{
    assert(size <= INPUT_MAX_PEEK);
    while (ahead(input).size < size && !input->has_ended && !input->is_idle)
        read_chunk(input);
    return ahead(input);
}

struct bytes input_peek(struct input *input, size_t size)
{
    return bytes_head(input_peek_all(input, size), size);
}

void input_skip(struct input *input, size_t size)
{
    assert(size <= ahead(input).size);
    input->start += size;
    input->offset += size;
}

void input_mark(struct input *input)
{
    input->is_marked = true;
    input->mark = input->offset;
}

bool input_has_room(const struct input *input)
{
    return input->can_seek || input->offset - input->mark < MAX_MARKED_BYTES;
}

void input_rewind(struct input *input)
{
    uint64_t skipped = input->offset - input->mark;

    assert(input->is_marked);
    if (skipped <= input->start) {
        input->start -= (size_t)skipped;
    } else {
        buffer_truncate(&input->held, 0);
        input->start = 0;
        input->has_ended = input->failure != 0;
    }
    input->offset = input->mark;
    input->is_marked = false;
}

static size_t read_anywhere(struct input *input, uint64_t offset, char *out, size_t size)
{
    size_t done = 0;

    while (done < size && input->failure == 0) {
        uv_fs_t request;
        uv_buf_t room = uv_buf_init(out + done, (unsigned)(size - done));
        int result =
            uv_fs_read(NULL, &request, input->file, &room, 1, (int64_t)(offset + done), NULL);

        uv_fs_req_cleanup(&request);
        if (result == 0 || result == UV_EOF)
            break;
        if (result > 0)
            done += (size_t)result;
        else if (result != UV_EINTR)
            input->failure = result;
    }
    return done;
}

size_t input_read_at(struct input *input, uint64_t offset, void *out, size_t size)
{
    if (input->is_read_anywhere)
        return read_anywhere(input, offset, out, size);
    assert(offset >= input->offset);
    while (input->offset < offset) {
        size_t held = input_peek_all(input, 1).size;

        if (held == 0)
            return 0;
        input_skip(input, offset - input->offset < held ? (size_t)(offset - input->offset) : held);
    }

    struct bytes bytes = input_peek(input, size);
    if (bytes.size > 0)
        memcpy(out, bytes.data, bytes.size);
    return bytes.size;
}

/* It has no name by the time it is returned, so nothing is left of it however tacho ends. */
static uv_file open_temporary_file(char *path, size_t room)
{
    static const char name[] = "/tacho-XXXXXX";
    size_t size = room - sizeof name;
    uv_fs_t request;
    uv_fs_t removal;
    int result = uv_os_tmpdir(path, &size);

    if (result < 0)
        return result;
    memcpy(path + size, name, sizeof name);
    result = uv_fs_mkstemp(NULL, &request, path, NULL);
    if (result >= 0) {
        uv_fs_unlink(NULL, &removal, request.path, NULL);
        uv_fs_req_cleanup(&removal);
    }
    uv_fs_req_cleanup(&request);
    path[size] = '\0';
    return result;
}

/* Gives libuv's code, or 0. */
static int copy_rest(struct input *input, uv_file copy)
{
    for (struct bytes bytes; (bytes = input_peek_all(input, 1)).size > 0;) {
        uv_fs_t request;
        uv_buf_t part = uv_buf_init((char *)bytes.data, (unsigned)bytes.size);
        int result = uv_fs_write(NULL, &request, copy, &part, 1, -1, NULL);

        uv_fs_req_cleanup(&request);
        if (result < 0 && result != UV_EINTR)
            return result;
        input_skip(input, result > 0 ? (size_t)result : 0);
    }
    return 0;
}

static bool turn_to_copy(struct input *input, struct error *err)
{
    char folder[4096] = "";
    uv_file copy = open_temporary_file(folder, sizeof folder);
    int result = copy < 0 ? copy : copy_rest(input, copy);

    if (copy >= 0) {
        if (input->owns_file)
            disk_close(input->file);
        buffer_release(&input->held);
        *input = (struct input){input->name,
                                copy,
                                true,
                                input->held,
                                .size = input->offset,
                                .can_seek = true,
                                .failure = input->failure};
    }
    if (result < 0)
        return error_set(err, "cannot copy %s to a temporary file in %s: %s", input->name, folder,
                         uv_strerror(result));
    return input_check(input, err);
}

bool input_allow_seeking(struct input *input, struct error *err)
{
    assert(input->offset == 0);
    input->is_read_anywhere = input->can_seek || turn_to_copy(input, err);
    return input->is_read_anywhere;
}

void input_keep_up(struct input *input, bool follows)
{
    input->keeps_up = true;
    input->follows = follows && input->can_seek;
}

bool input_is_idle(const struct input *input)
{
    return input->is_idle;
}

/* A writer goes on with a renamed file until it opens the new one, so that must hold something. */
static bool has_successor(const struct input *input)
{
    uint64_t read_size = input->offset + ahead(input).size;
    uv_fs_t named;
    uv_fs_t own;
    bool is_replaced = uv_fs_stat(NULL, &named, input->name, NULL) == 0 &&
                       named.statbuf.st_size > 0 && !input_is_file(input, input->name);
    bool is_over =
        uv_fs_fstat(NULL, &own, input->file, NULL) == 0 &&
        (own.statbuf.st_size < read_size || (own.statbuf.st_size == read_size && is_replaced));

    uv_fs_req_cleanup(&named);
    uv_fs_req_cleanup(&own);
    return is_over;
}

void input_wait(struct input *input, unsigned wait_ms)
{
    if (input->follows) {
        uv_sleep(wait_ms);
        input->has_ended |= has_successor(input);
    } else {
        pipe_wait(input->file, wait_ms);
    }
    input->is_idle = false;
}

bool input_start_over(struct input *input)
{
    uv_fs_t request;

    if (!input->follows || input->failure != 0)
        return false;

    uv_file file = uv_fs_open(NULL, &request, input->name, UV_FS_O_RDONLY, 0, NULL);
    uv_fs_req_cleanup(&request);
    if (file < 0) {
        input->failure = file;
        return false;
    }
    uv_fs_close(NULL, &request, input->file, NULL);
    uv_fs_req_cleanup(&request);
    buffer_truncate(&input->held, 0);
    input->file = file;
    input->start = 0;
    input->offset = 0;
    input->has_ended = false;
    return true;
}

bool input_check(const struct input *input, struct error *err)
{
    return input->failure == 0 ||
           error_set(err, "cannot read %s: %s", input->name,
                     input->failure == UV_EISDIR ? "it is a folder" : uv_strerror(input->failure));
}

static bool is_text(struct bytes head)
{
    struct buffer text = {.limit = (size_t)4 * INPUT_HEAD_SIZE};
    struct error ignored;
    bool is_valid = encoding_add_file(&text, bytes_as_text(head), &ignored);

    buffer_release(&text);
    return is_valid;
}

static const char *describe(struct input *input)
{
    struct bytes head = input_peek(input, INPUT_HEAD_SIZE);
    const char *kind = encoding_binary_kind(bytes_as_text(head));

    if (kind)
        return kind;
    if (head.size == 0)
        return "empty";
    if (etl_is_at(head))
        return etl_file_content(input) == ETL_COUNTER_LOG ? "a PerfMon binary log"
                                                          : "a trace of ETW events";
    if (bytes_start_with(head, TEXT_OF("This is BibTeX")) ||
        bytes_start_with(head, TEXT_OF("This is 8-bit Big BibTeX")) ||
        bytes_start_with(head, TEXT_OF("[0] Config.pm:")))
        return "the log of a bibliography, written by BibTeX or Biber";
    if (bytes_start_with(head, TEXT_OF("\"(PDH-")))
        return "a PerfMon text log";
    return is_text(head) ? "text" : "binary data of an unknown kind";
}

void input_refuse(struct input *input, const char *wanted, struct error *err)
{
    const char *kind = describe(input);

    if (input_check(input, err))
        error_format(err, "cannot read %s: it is %s, not %s", input->name, kind, wanted);
}
