#include "os/file.h"

#include "base/quantity.h"
#include "os/disk.h"

enum { MAX_PATH_BYTES = 4096 };

#ifdef _WIN32
#define HAS_DRIVES true
#else
#define HAS_DRIVES false
#endif

bool file_is_separator(char c)
{
    return c == '/' || (HAS_DRIVES && c == '\\');
}

/* One of the S_IF values, or 0 if there is nothing by that name. */
static uint64_t kind_of(const char *path)
{
    uv_fs_t request;

    return DISK_CALL(&request, uv_fs_stat, path) == 0 ? request.statbuf.st_mode & S_IFMT : 0;
}

bool file_exists(const char *path)
{
    uint64_t kind = kind_of(path);

    return kind != 0 && kind != S_IFDIR;
}

bool file_is_folder(const char *path)
{
    return kind_of(path) == S_IFDIR;
}

bool file_is_plain(const char *path)
{
    return kind_of(path) == S_IFREG;
}

static bool read_all(uv_file file, struct buffer *content, struct error *err)
{
    char chunk[4096];

    for (;;) {
        uv_fs_t request;
        uv_buf_t room = uv_buf_init(chunk, sizeof chunk);
        int size = DISK_CALL(&request, uv_fs_read, file, &room, 1, -1);

        if (size == 0)
            return true;
        if (size < 0)
            return error_set(err, "%s", size == UV_EISDIR ? "it is a folder" : uv_strerror(size));
        if ((size_t)size > content->limit - content->size)
            return error_set(err, "it is larger than the limit of %s",
                             quantity_size(content->limit).string);
        buffer_add(content, (struct text){chunk, (size_t)size});
        if (content->failed)
            return error_no_memory(err);
    }
}

bool file_read(const char *path, struct buffer *content, struct error *err)
{
    uv_fs_t request;
    uv_file file = DISK_CALL(&request, uv_fs_open, path, UV_FS_O_RDONLY, 0);

    if (file < 0)
        return error_set(err, "cannot open %s: %s", path, uv_strerror(file));

    bool is_whole = read_all(file, content, err);
    disk_close(file);
    return is_whole || error_wrap(err, "cannot read %s", path);
}

bool file_add_program(struct buffer *path)
{
    char program[MAX_PATH_BYTES];
    size_t size = sizeof program;

    if (uv_exepath(program, &size) != 0)
        return false;
    buffer_add_string(path, program);
    return !path->failed;
}

bool file_add_program_folder(struct buffer *path)
{
    size_t start = path->size;

    if (!file_add_program(path))
        return false;
    buffer_truncate(path, start + file_folder(buffer_string(path) + start).size);
    return true;
}

bool file_add_working_folder(struct buffer *path)
{
    char folder[MAX_PATH_BYTES];
    size_t size = sizeof folder;

    if (uv_cwd(folder, &size) != 0)
        return false;
    buffer_add(path, (struct text){folder, size});
    return !path->failed;
}

struct text file_folder(const char *path)
{
    for (struct text folder = text_from(path); folder.size > 0;) {
        if (file_is_separator(folder.data[--folder.size]))
            return folder;
    }
    return TEXT_OF(".");
}

bool file_is_absolute(const char *path)
{
    return file_is_separator(path[0]) || (HAS_DRIVES && path[0] != '\0' && path[1] == ':');
}
