#include "visit.h"

#include "segment.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* Only a writer can have a write lock, and only that stands in the way of a read lock. The size is
 * taken first: a writer gives the file one once it has the lock. */
static enum visit judge(int folder, const char *name, int file, struct stat *status)
{
    struct flock lock = {.l_type = F_RDLCK, .l_start = SEGMENT_LOCK_AT, .l_len = 1};

    if (fstat(file, status) != 0)
        return VISIT_FAILED;
    if (!S_ISREG(status->st_mode))
        return VISIT_NOT_A_FILE;
    if (fcntl(file, F_OFD_GETLK, &lock) != 0)
        return VISIT_FAILED;
    if (lock.l_type != F_UNLCK)
        return status->st_size > 0 ? VISIT_LIVE : VISIT_NOTHING;
    if (status->st_size > 0 || status->st_mtime < time(NULL) - SEGMENT_BIRTH_S)
        unlinkat(folder, name, 0);
    return VISIT_NOTHING;
}

enum visit tacho_visit(int folder, const char *name, int *file, struct stat *status)
{
    /* Merely to open a FIFO or a device has effects. */
    if (fstatat(folder, name, status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? VISIT_NOTHING : VISIT_FAILED;
    if (!S_ISREG(status->st_mode))
        return VISIT_NOT_A_FILE;

    *file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (*file < 0)
        return errno == ENOENT || status->st_size == 0 ? VISIT_NOTHING : VISIT_FAILED;

    enum visit visit = judge(folder, name, *file, status);
    int code = errno;
    if (visit != VISIT_LIVE)
        close(*file);
    errno = code;
    return visit;
}
