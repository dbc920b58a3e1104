#include "os/disk.h"

/* A file that is opened without sharing is the lock. */
uv_file disk_lock(const char *path)
{
    uv_fs_t request;
    uv_file file =
        uv_fs_open(NULL, &request, path, UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXLOCK, 0600, NULL);

    uv_fs_req_cleanup(&request);
    return file;
}
