/* Files and folders that are this user's alone, by UTF-8 name. Any thread; every call can block.
 * None follows a symbolic link in a path's last name. */
#pragma once
#include "base/error.h"
#include "base/text.h"

#include <uv.h>

/* Runs one of libuv's file calls here and now, and gives its result. Of the request only `statbuf`
 * can be used afterwards. */
#define DISK_CALL(request, function, ...) \
    disk_finish(request, function(NULL, request, __VA_ARGS__, NULL))

static inline int disk_finish(uv_fs_t *request, int result)
{
    uv_fs_req_cleanup(request);
    return result;
}

/* Writes at the offset, or with -1 where the file stands, and leaves in `rest` what it could not.
 * Gives 0, or libuv's code. */
int disk_write_all(uv_file file, int64_t offset, struct text *rest);

enum disk_write {
    DISK_CREATE, /* the file must not be there yet */
    DISK_CHANGE, /* it must */
};

/* Makes the folder and those above it, where they are missing. */
bool disk_make_folder(const char *path, struct error *err);
/* Calls visit for each plain file in the folder, until that gives false. */
bool disk_list(const char *folder, bool (*visit)(void *context, const char *name), void *context,
               struct error *err);

/* Reads the start of a plain file; *size is the room, and then how much was read. */
bool disk_read_start(const char *path, char *start, size_t *size, uv_stat_t *status,
                     struct error *err);
/* After a failure a file that was to be created is not there; another may have part of the bytes.
 */
bool disk_write(const char *path, enum disk_write how, uint64_t offset, struct text bytes,
                struct error *err);
/* Asks that the file's content outlast a loss of power. */
void disk_sync(const char *path);
/* Puts the content there whole or not at all, and then shares it as the mode says, whatever the
 * umask. On Windows it gets its folder's ACL. */
bool disk_replace(const char *path, struct text content, int mode, struct error *err);
/* A file that is not there is no failure. */
bool disk_remove(const char *path, struct error *err);

/* Each system's own. Opens the file, which is created if need be, so that nobody else can lock it
 * until disk_close or the end of the process. Else libuv's code: UV_EBUSY if somebody has. */
uv_file disk_lock(const char *path);
void disk_close(uv_file file);
