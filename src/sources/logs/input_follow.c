/* Reading an input that is being written. */
#include "os/disk.h"
#include "os/pipe.h"
#include "sources/logs/input_state.h"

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
    uint64_t read_size = input->offset + input_held(input).size;
    uv_fs_t named;
    uv_fs_t own;
    bool is_replaced = DISK_CALL(&named, uv_fs_stat, input->name) == 0 &&
                       named.statbuf.st_size > 0 && !input_is_file(input, input->name);

    return DISK_CALL(&own, uv_fs_fstat, input->file) == 0 &&
           (own.statbuf.st_size < read_size || (own.statbuf.st_size == read_size && is_replaced));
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

    uv_file file = DISK_CALL(&request, uv_fs_open, input->name, UV_FS_O_RDONLY, 0);
    if (file < 0) {
        input->failure = file;
        return false;
    }
    disk_close(input->file);
    buffer_truncate(&input->held, 0);
    input->file = file;
    input->start = 0;
    input->offset = 0;
    input->has_ended = false;
    return true;
}
