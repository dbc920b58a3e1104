/* What the files that make up input.h share. */
#pragma once
#include "base/buffer.h"
#include "sources/logs/input.h"

#include <uv.h>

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

/* What has been read and not skipped. */
static inline struct bytes input_held(const struct input *input)
{
    return bytes_skip(bytes_from_text(buffer_text(&input->held)), input->start);
}
