#include "os/log_file.h"

#include "os/disk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FILE_MODE = 0640 };

struct log_file {
    char *path;
    uint64_t max_bytes;
    unsigned keep;
    uv_file descriptor; /* negative while it is closed: the reason */
};

struct file_name {
    char string[2 * LOG_FILE_MAX_PATH + 16];
};

static void open_descriptor(struct log_file *file, int more_flags)
{
    const int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_APPEND | more_flags;
    uv_fs_t request;

    file->descriptor = DISK_CALL(&request, uv_fs_open, file->path, flags, FILE_MODE);
}

static void close_descriptor(struct log_file *file)
{
    disk_close(file->descriptor);
    file->descriptor = UV_EBADF;
}

/* Moving a link aside would take /dev/stdout from the whole machine. So the file goes by its real
 * name, and one that has none is never full. */
static void follow_link(struct log_file *file)
{
    uv_fs_t request;
    char *real = NULL;

    if (DISK_CALL(&request, uv_fs_lstat, file->path) != 0 ||
        (request.statbuf.st_mode & S_IFMT) != S_IFLNK)
        return;
    if (uv_fs_realpath(NULL, &request, file->path, NULL) == 0 &&
        strlen(request.ptr) <= LOG_FILE_MAX_PATH)
        real = text_duplicate(text_from(request.ptr));
    uv_fs_req_cleanup(&request);
    if (real) {
        free(file->path);
        file->path = real;
    } else {
        file->max_bytes = UINT64_MAX;
    }
}

struct log_file *log_file_open(const char *path, uint64_t max_bytes, unsigned keep,
                               struct error *err)
{
    struct log_file *file = malloc(sizeof *file);

    if (!file) {
        error_no_memory(err);
        return NULL;
    }
    *file = (struct log_file){text_duplicate(text_from(path)), max_bytes, keep, UV_ENOMEM};
    if (file->path)
        open_descriptor(file, 0);
    if (file->descriptor >= 0) {
        follow_link(file);
        return file;
    }
    error_set(err, "cannot open the log file %s: %s", path, uv_strerror(file->descriptor));
    log_file_close(file);
    return NULL;
}

void log_file_close(struct log_file *file)
{
    if (!file)
        return;
    close_descriptor(file);
    free(file->path);
    free(file);
}

static struct file_name name_of(const struct log_file *file, unsigned age)
{
    struct file_name name;

    if (age == 0)
        snprintf(name.string, sizeof name.string, "%s", file->path);
    else
        snprintf(name.string, sizeof name.string, "%s.%u", file->path, age);
    return name;
}

static void rotate(struct log_file *file)
{
    uv_fs_t request;

    close_descriptor(file);
    DISK_CALL(&request, uv_fs_unlink, name_of(file, file->keep).string);
    for (unsigned age = file->keep; age > 0; age--)
        DISK_CALL(&request, uv_fs_rename, name_of(file, age - 1).string, name_of(file, age).string);
    /* A file that could not be moved must not grow for ever. */
    open_descriptor(file, UV_FS_O_TRUNC);
}

/* The size is asked for, not counted, since others may cut the file. A device's is always 0. */
static bool is_full(const struct log_file *file, size_t extra)
{
    uv_fs_t request;

    return DISK_CALL(&request, uv_fs_fstat, file->descriptor) == 0 && request.statbuf.st_size > 0 &&
           request.statbuf.st_size + extra > file->max_bytes;
}

/* So that the next line does not continue half of this one. */
static void take_back(const struct log_file *file, size_t size)
{
    uv_fs_t request;

    if (size == 0 || DISK_CALL(&request, uv_fs_fstat, file->descriptor) != 0 ||
        request.statbuf.st_size < size)
        return;

    int64_t former_size = (int64_t)(request.statbuf.st_size - size);
    DISK_CALL(&request, uv_fs_ftruncate, file->descriptor, former_size);
}

/* 0, or the reason. */
static int append(const struct log_file *file, struct text line)
{
    struct text rest = line;
    int result = disk_write_all(file->descriptor, -1, &rest);

    if (result < 0)
        take_back(file, line.size - rest.size);
    return result;
}

bool log_file_write(struct log_file *file, struct text line, struct error *err)
{
    if (file->descriptor >= 0 && is_full(file, line.size))
        rotate(file);
    if (file->descriptor < 0)
        open_descriptor(file, 0);

    int status = file->descriptor < 0 ? file->descriptor : append(file, line);
    return status == 0 || error_set(err, "cannot write %s: %s", file->path, uv_strerror(status));
}
