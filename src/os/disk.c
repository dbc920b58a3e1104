#include "os/disk.h"

#include "os/file.h"

#include <stdio.h>
#include <stdlib.h>

static bool check(int result, const char *verb, const char *path, struct error *err)
{
    return result >= 0 || error_set(err, "cannot %s %s: %s", verb, path, uv_strerror(result));
}

/* Without O_NONBLOCK, a pipe by that name would hold the thread for ever. */
static uv_file open_file(const char *path, int flags)
{
    uv_fs_t request;

    return DISK_CALL(&request, uv_fs_open, path, flags | UV_FS_O_NOFOLLOW | UV_FS_O_NONBLOCK, 0600);
}

void disk_close(uv_file file)
{
    uv_fs_t request;

    if (file >= 0)
        DISK_CALL(&request, uv_fs_close, file);
}

bool disk_make_folder(const char *path, struct error *err)
{
    char *above = text_duplicate(text_from(path));
    uv_fs_t request;

    if (!above)
        return error_no_memory(err);
    /* Whatever fails on the way down shows in the last step. */
    for (size_t i = 1; path[0] != '\0' && path[i] != '\0'; i++) {
        above[i] = '\0';
        if (file_is_separator(path[i]))
            DISK_CALL(&request, uv_fs_mkdir, above, 0700);
        above[i] = path[i];
    }
    free(above);

    int result = DISK_CALL(&request, uv_fs_mkdir, path, 0700);
    return result == UV_EEXIST || check(result, "create", path, err);
}

bool disk_list(const char *folder, bool (*visit)(void *context, const char *name), void *context,
               struct error *err)
{
    uv_fs_t request;
    int result = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    bool goes_on = result >= 0;

    for (uv_dirent_t entry; goes_on && uv_fs_scandir_next(&request, &entry) == 0;) {
        if (entry.type == UV_DIRENT_FILE || entry.type == UV_DIRENT_UNKNOWN)
            goes_on = visit(context, entry.name);
    }
    return check(disk_finish(&request, result), "list", folder, err);
}

bool disk_read_start(const char *path, char *start, size_t *size, uv_stat_t *status,
                     struct error *err)
{
    uv_file file = open_file(path, UV_FS_O_RDONLY);
    uv_buf_t room = uv_buf_init(start, (unsigned)*size);
    uv_fs_t request;
    int result = file < 0 ? file : DISK_CALL(&request, uv_fs_fstat, file);

    if (result >= 0) {
        *status = request.statbuf;
        result = DISK_CALL(&request, uv_fs_read, file, &room, 1, 0);
        *size = result < 0 ? 0 : (size_t)result;
    }
    disk_close(file);
    return check(result, "read", path, err);
}

int disk_write_all(uv_file file, int64_t offset, struct text *rest)
{
    while (rest->size > 0) {
        uv_buf_t part = uv_buf_init((char *)rest->data, (unsigned)rest->size);
        uv_fs_t request;
        int size = DISK_CALL(&request, uv_fs_write, file, &part, 1, offset);

        if (size <= 0)
            return size < 0 ? size : UV_ENOSPC;
        *rest = text_skip(*rest, (size_t)size);
        if (offset >= 0)
            offset += size;
    }
    return 0;
}

bool disk_write(const char *path, enum disk_write how, uint64_t offset, struct text bytes,
                struct error *err)
{
    uv_file file =
        open_file(path, UV_FS_O_WRONLY | (how == DISK_CREATE ? UV_FS_O_CREAT | UV_FS_O_EXCL : 0));
    int result = file < 0 ? file : disk_write_all(file, (int64_t)offset, &bytes);
    uv_fs_t request;

    disk_close(file);
    if (result < 0 && file >= 0 && how == DISK_CREATE)
        DISK_CALL(&request, uv_fs_unlink, path);
    return check(result, "write", path, err);
}

void disk_sync(const char *path)
{
    uv_file file = open_file(path, UV_FS_O_WRONLY);
    uv_fs_t request;

    if (file >= 0)
        DISK_CALL(&request, uv_fs_fdatasync, file);
    disk_close(file);
}

bool disk_replace(const char *path, struct text content, int mode, struct error *err)
{
    char draft[4096];
    uv_fs_t request;

    if (snprintf(draft, sizeof draft, "%s.tmp", path) >= (int)sizeof draft)
        return check(UV_ENAMETOOLONG, "write", path, err);
    if (!disk_remove(draft, err) || !disk_write(draft, DISK_CREATE, 0, content, err))
        return false;
    disk_sync(draft);

    int result = DISK_CALL(&request, uv_fs_chmod, draft, mode);
    if (result == 0)
        result = DISK_CALL(&request, uv_fs_rename, draft, path);
    if (result != 0)
        DISK_CALL(&request, uv_fs_unlink, draft);
    return check(result, "write", path, err);
}

bool disk_remove(const char *path, struct error *err)
{
    uv_fs_t request;
    int result = DISK_CALL(&request, uv_fs_unlink, path);

    return result == UV_ENOENT || check(result, "remove", path, err);
}
