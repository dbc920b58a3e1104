#include "os/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

uv_file disk_lock(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
        return file;

    int error = errno == EWOULDBLOCK ? UV_EBUSY : uv_translate_sys_error(errno);
    disk_close(file);
    return error;
}
