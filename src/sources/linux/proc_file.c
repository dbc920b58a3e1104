#include "sources/linux/proc_file.h"

#include "base/calendar.h"
#include "model/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    LONGEST_SHORT_LINE = 1024,
};

bool proc_root_init(struct proc_root *root, const char *folder, struct error *err)
{
    struct text path = text_from(folder);

    while (text_strip_suffix(&path, "/"))
        continue;
    *root = (struct proc_root){.proc = text_duplicate(path)};
    if (!root->proc)
        return error_no_memory(err);
    if (text_strip_suffix(&path, "proc") && asprintf(&root->sys, "%.*ssys", TEXT_ARGS(path)) < 0) {
        root->sys = NULL;
        proc_root_release(root);
        return error_no_memory(err);
    }
    return true;
}

void proc_root_release(struct proc_root *root)
{
    free(root->proc);
    free(root->sys);
    *root = (struct proc_root){0};
}

/* --- Files that stay open ------------------------------------------------------------------- */

static int open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];

    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

static bool is_the_kernels(int descriptor)
{
    struct statfs system;

    return fstatfs(descriptor, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

/* The kernel stops short of the end only when the next line would not fit in its page. */
static bool is_end(enum proc_shape shape, size_t got, size_t room)
{
    if (got == room || shape == PROC_ANY)
        return false;
    return shape == PROC_WHOLE || got < SMALLEST_PAGE - LONGEST_SHORT_LINE;
}

/* Returns 0 or an errno. */
static int read_content(struct proc_file *file)
{
    struct buffer *content = &file->content;

    content->limit = PROC_FILE_MAX_BYTES;
    buffer_truncate(content, 0);
    for (;;) {
        if (content->size == content->capacity && !buffer_reserve(content, SMALLEST_PAGE))
            return content->size + SMALLEST_PAGE > content->limit ? EFBIG : ENOMEM;

        char *end = content->data + content->size;
        size_t room = content->capacity - content->size;
        ssize_t got = file->is_open ? pread(file->descriptor, end, room, (off_t)content->size)
                                    : read(file->descriptor, end, room);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return errno;
        content->size += (size_t)got;
        if (got == 0 || (file->is_open && is_end(file->shape, (size_t)got, room)))
            return 0;
    }
}

/* Returns 0 or an errno. */
static int open_and_read(struct proc_file *file, const char *folder)
{
    if (!file->is_open) {
        file->descriptor = open_in(folder, file->name);
        if (file->descriptor < 0)
            return errno;
        file->is_open = is_the_kernels(file->descriptor);
    }

    int code = read_content(file);
    file->clock = proc_clock();
    if (code != 0 || !file->is_open) {
        close(file->descriptor);
        file->is_open = false;
    }
    return code;
}

bool proc_file_read(struct proc_file *file, const char *folder, struct text *text,
                    struct error *err)
{
    int code = open_and_read(file, folder);

    /* A feature that is built in but switched off has files that refuse to be read. */
    file->is_missing = code == ENOENT || code == EOPNOTSUPP;
    if (code == EFBIG)
        return error_set(err, "cannot read %s/%s: it is too large for the limit of %d MB", folder,
                         file->name, PROC_FILE_MAX_BYTES >> 20);
    if (code != 0)
        return error_errno(err, code, "cannot read %s/%s", folder, file->name);

    struct text all = buffer_text(&file->content);
    size_t last_end = text_find_last(all, '\n');
    *text = text_head(all, last_end < all.size ? last_end + 1 : 0);
    return true;
}

bool proc_file_may_have_changed(const struct proc_file *file)
{
    return !file->is_open || poll(&(struct pollfd){file->descriptor, POLLPRI}, 1, 0) != 0;
}

void proc_file_close(struct proc_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    file->is_open = false;
    buffer_release(&file->content);
}

/* --- Files that are looked at once ---------------------------------------------------------- */

PRINTF_LIKE(3, 0)
static bool format_path(char path[PATH_MAX], const char *folder, const char *format, va_list args)
{
    int at = folder ? snprintf(path, PATH_MAX, "%s/", folder) : PATH_MAX;

    return at < PATH_MAX &&
           vsnprintf(path + at, (size_t)(PATH_MAX - at), format, args) < PATH_MAX - at;
}

PRINTF_LIKE(4, 0)
static struct text peek(char *storage, size_t size, const char *folder, const char *format,
                        va_list args)
{
    char path[PATH_MAX];
    int descriptor =
        format_path(path, folder, format, args) ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : -1;

    if (descriptor < 0)
        return (struct text){0};
    ssize_t got = read(descriptor, storage, size);
    close(descriptor);
    return text_trim((struct text){storage, got > 0 ? (size_t)got : 0});
}

struct text proc_peek(char *storage, size_t size, const char *folder, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct text text = peek(storage, size, folder, format, args);
    va_end(args);
    return text;
}

bool proc_peek_u64(uint64_t *value, const char *folder, const char *format, ...)
{
    char storage[32];
    va_list args;

    va_start(args, format);
    struct text text = peek(storage, sizeof storage, folder, format, args);
    va_end(args);
    return text_to_u64(text, value);
}

bool proc_exists(const char *folder, const char *format, ...)
{
    char path[PATH_MAX];
    va_list args;

    va_start(args, format);
    bool exists = format_path(path, folder, format, args) && access(path, F_OK) == 0;
    va_end(args);
    return exists;
}

/* --- Times and fields ----------------------------------------------------------------------- */

uint64_t proc_clock(void)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * SCHEMA_TICKS_PER_SECOND + (uint64_t)now.tv_nsec / NS_PER_TICK;
}

uint64_t proc_ticks_from_jiffies(uint64_t jiffies)
{
    return jiffies * (SCHEMA_TICKS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Most of a round's parsing is this loop, so it looks at each byte once. */
size_t proc_take_numbers(struct text *rest, uint64_t *numbers, size_t count)
{
    const char *data = rest->data;
    size_t size = rest->size;
    size_t end = 0;
    size_t taken = 0;

    for (; taken < count; taken++) {
        size_t at = end;
        uint64_t number = 0;

        while (at < size && is_blank(data[at]))
            at++;
        size_t start = at;
        for (; at < size && data[at] >= '0' && data[at] <= '9'; at++) {
            uint64_t digit = (uint64_t)(data[at] - '0');

            if (number >= UINT64_MAX / 10 && number > (UINT64_MAX - digit) / 10)
                break;
            number = number * 10 + digit;
        }
        if (at == start || (at < size && !is_blank(data[at]) && data[at] != '\n'))
            break;
        numbers[taken] = number;
        end = at;
    }
    *rest = text_skip(*rest, end);
    return taken;
}

static bool is_octal(char byte, char highest)
{
    return byte >= '0' && byte <= highest;
}

void proc_add_unescaped(struct buffer *buffer, struct text path)
{
    for (size_t i = 0; i < path.size; i++) {
        const char *at = path.data + i;

        if (at[0] == '\\' && path.size - i > 3 && is_octal(at[1], '3') && is_octal(at[2], '7') &&
            is_octal(at[3], '7')) {
            buffer_add_byte(buffer,
                            (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0')));
            i += 3;
        } else {
            buffer_add_byte(buffer, at[0]);
        }
    }
}
