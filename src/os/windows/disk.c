#include "os/disk.h"

/* A file that is opened without sharing is the lock. */
uv_file disk_lock(const char *path)
{
    uv_fs_t request;

    return DISK_CALL(&request, uv_fs_open, path, UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXLOCK,
                     0600);
}
