#include "os/new_file.h"

#include "os/clock.h"
#include "os/disk.h"
#include "os/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FILE_MODE = 0666 };

struct new_file {
    const char *path;
    bool may_replace;
    uv_file handle;
    char draft[]; /* its name so far; empty once it is in place */
};

static bool check(const struct new_file *file, int result, struct error *err)
{
    return result >= 0 || error_set(err, "cannot write %s: %s", file->path, uv_strerror(result));
}

static bool has_room(const struct new_file *file, struct error *err)
{
    if (file_is_folder(file->path))
        return error_set(err, "cannot write %s: it is a folder", file->path);
    return file->may_replace || !file_exists(file->path) ||
           error_set(err, "%s exists; --force overwrites it", file->path);
}

struct new_file *new_file_open(const char *path, bool may_replace, struct error *err)
{
    struct text folder = file_folder(path);
    size_t room = folder.size + 64;
    struct new_file *file = malloc(sizeof *file + room);
    uv_fs_t request;

    if (!file) {
        error_no_memory(err);
        return NULL;
    }
    *file = (struct new_file){path, may_replace};
    snprintf(file->draft, room, "%.*s/tacho-%d-%" PRIx64 ".tmp", TEXT_ARGS(folder),
             (int)uv_os_getpid(), clock_monotonic_ns());
    if (has_room(file, err)) {
        file->handle = DISK_CALL(&request, uv_fs_open, file->draft,
                                 UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXCL, FILE_MODE);
        if (check(file, file->handle, err))
            return file;
    }
    free(file);
    return NULL;
}

void new_file_close(struct new_file *file)
{
    struct error ignored;

    if (!file)
        return;
    disk_close(file->handle);
    if (file->draft[0] != '\0')
        disk_remove(file->draft, &ignored);
    free(file);
}

bool new_file_write(struct new_file *file, struct text bytes, struct error *err)
{
    return check(file, disk_write_all(file->handle, -1, &bytes), err);
}

bool new_file_read(struct new_file *file, uint64_t offset, char *bytes, size_t *size,
                   struct error *err)
{
    uv_buf_t room = uv_buf_init(bytes, (unsigned)*size);
    uv_fs_t request;
    int result = DISK_CALL(&request, uv_fs_read, file->handle, &room, 1, (int64_t)offset);

    *size = result > 0 ? (size_t)result : 0;
    return check(file, result == UV_EOF ? 0 : result, err);
}

bool new_file_put_in_place(struct new_file *file, struct error *err)
{
    uv_fs_t request;

    if (!check(file, DISK_CALL(&request, uv_fs_fdatasync, file->handle), err))
        return false;
    disk_close(file->handle);
    file->handle = -1;
    if (!has_room(file, err) ||
        !check(file, DISK_CALL(&request, uv_fs_rename, file->draft, file->path), err))
        return false;
    file->draft[0] = '\0';
    return true;
}
