/* Reading an input at any offset. */
#include "os/disk.h"
#include "sources/logs/input_state.h"

#include <assert.h>

static size_t read_anywhere(struct input *input, uint64_t offset, char *out, size_t size)
{
    size_t done = 0;

    while (done < size && input->failure == 0) {
        uv_fs_t request;
        uv_buf_t room = uv_buf_init(out + done, (unsigned)(size - done));
        int result =
            DISK_CALL(&request, uv_fs_read, input->file, &room, 1, (int64_t)(offset + done));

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
    if (result >= 0)
        DISK_CALL(&removal, uv_fs_unlink, request.path);
    uv_fs_req_cleanup(&request);
    path[size] = '\0';
    return result;
}

/* Gives libuv's code, or 0. */
static int copy_rest(struct input *input, uv_file copy)
{
    for (struct bytes bytes; (bytes = input_peek_all(input, 1)).size > 0;) {
        struct text rest = bytes_as_text(bytes);
        int result = disk_write_all(copy, -1, &rest);

        if (result < 0)
            return result;
        input_skip(input, bytes.size);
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
