#include "os/disk.h"
#include "os/pipe.h"
#include "os/signals.h"
#include "sources/logs/input_state.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { STANDARD_INPUT = 0, CHUNK_SIZE = 64 << 10 };

static bool open_file(struct input *input, const char *path, struct error *err)
{
    uv_fs_t request;

    input->file = DISK_CALL(&request, uv_fs_open, path, UV_FS_O_RDONLY, 0);
    input->owns_file = input->file >= 0;
    return input->owns_file || error_set(err, "cannot open %s: %s", path, uv_strerror(input->file));
}

static void measure(struct input *input)
{
    uv_fs_t request;

    if (DISK_CALL(&request, uv_fs_fstat, input->file) == 0 &&
        (request.statbuf.st_mode & S_IFMT) == S_IFREG) {
        input->size = request.statbuf.st_size;
        input->can_seek = input->owns_file; /* standard input may start anywhere in its file */
    }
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
    if (!input)
        return;
    if (input->owns_file)
        disk_close(input->file);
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

    return DISK_CALL(&own, uv_fs_fstat, input->file) == 0 &&
           DISK_CALL(&named, uv_fs_stat, path) == 0 && own.statbuf.st_dev == named.statbuf.st_dev &&
           own.statbuf.st_ino == named.statbuf.st_ino;
}

uint64_t input_size(const struct input *input)
{
    return input->size;
}

bool input_is_pipe(const struct input *input)
{
    return !input->can_seek && input->size == 0;
}

uint64_t input_offset(const struct input *input)
{
    return input->offset;
}

/* Only once they outweigh the rest, so that moving costs no more than reading did. */
static void drop_skipped(struct input *input)
{
    struct bytes kept = input_held(input);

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
        int64_t at = input->can_seek ? (int64_t)(input->offset + input_held(input).size) : -1;

        size = DISK_CALL(&request, uv_fs_read, input->file, &room, 1, at);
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
    while (input_held(input).size < size && !input->has_ended && !input->is_idle)
        read_chunk(input);
    return input_held(input);
}

struct bytes input_peek(struct input *input, size_t size)
{
    return bytes_head(input_peek_all(input, size), size);
}

void input_skip(struct input *input, size_t size)
{
    assert(size <= input_held(input).size);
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
    return input->can_seek || input->offset - input->mark < INPUT_MAX_MARKED;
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

bool input_check(const struct input *input, struct error *err)
{
    return input->failure == 0 ||
           error_set(err, "cannot read %s: %s", input->name,
                     input->failure == UV_EISDIR ? "it is a folder" : uv_strerror(input->failure));
}
