#include "sources/apps/folder.h"

#include "linux/visit.h"
#include "segment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static void visit(int folder, const char *name, bool shows_holes,
                  const struct folder_visitor *visitor)
{
    struct stat status;
    struct error cause;
    uint64_t id;
    int file;

    if (!tacho_segment_id(name, &id))
        return;
    switch (tacho_visit(folder, name, &file, &status)) {
    case VISIT_LIVE:
        visitor->live(visitor->context,
                      &(struct app_file){name, id, status.st_uid, (uint64_t)status.st_size, file,
                                         shows_holes});
        close(file);
        return;
    case VISIT_NOTHING:
        return;
    case VISIT_NOT_A_FILE:
        error_format(&cause, "not a regular file");
        break;
    case VISIT_FAILED:
        error_format_errno(&cause, errno, "cannot open it");
        break;
    }
    visitor->unusable(visitor->context, name, &cause);
}

/* Another file system may not know at once what was written through a mapping. */
static bool is_in_memory(int folder)
{
    struct statfs system;

    return fstatfs(folder, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

/* Not with opendir, which allocates. */
bool folder_walk(const char *folder, const struct folder_visitor *visitor, struct error *err)
{
    int listing = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent64 entries[32];
    long size;

    if (listing < 0)
        return errno == ENOENT || error_errno(err, errno, "cannot list %s", folder);

    bool shows_holes = is_in_memory(listing);
    while ((size = syscall(SYS_getdents64, listing, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);

            visit(listing, entry->d_name, shows_holes, visitor);
            at += entry->d_reclen;
        }
    }

    bool is_listed =
        size == 0 || errno == ENOENT || error_errno(err, errno, "cannot list %s", folder);
    close(listing);
    return is_listed;
}

bool app_file_read(const struct app_file *file, size_t at, void *bytes, size_t size,
                   struct error *err)
{
    ssize_t got = pread((int)file->handle, bytes, size, (off_t)at);

    if (got < 0)
        return error_errno(err, errno, "cannot read it");
    return (size_t)got == size || error_set(err, "it is cut short");
}

/* A page that was allocated and never touched counts as a hole. */
uint64_t app_file_written_end(const struct app_file *file, uint64_t at)
{
    if (!file->shows_holes)
        return file->size;

    off_t start = lseek((int)file->handle, (off_t)at, SEEK_DATA);
    if (start < 0)
        return errno == ENXIO ? at : file->size;

    off_t end = lseek((int)file->handle, start, SEEK_HOLE);
    return end > start ? (uint64_t)end : file->size;
}

void app_file_add_owner(const struct app_file *file, struct buffer *name)
{
    struct passwd entry, *found = NULL;
    char texts[4096];

    if (getpwuid_r((uid_t)file->owner, &entry, texts, sizeof texts, &found) == 0 && found)
        buffer_add_string(name, found->pw_name);
    else
        buffer_add_format(name, "%" PRIu64, file->owner);
}
