#include "config/locate.h"

#include "os/file.h"

#include <string.h>
#include <uv.h>

static const char separators[] = "/\\";

/* Adds the name as the folder that `path` holds spells it; an exact match wins. */
static void add_as_spelled(struct buffer *path, struct text name)
{
    size_t folder_size = path->size;
    bool is_exact = false;
    uv_dirent_t entry;
    uv_fs_t request;
    int count = uv_fs_scandir(NULL, &request, folder_size ? buffer_string(path) : ".", 0, NULL);

    buffer_add(path, name);
    /* To the end, since some versions of libuv leak an entry otherwise. */
    while (count > 0 && uv_fs_scandir_next(&request, &entry) == 0) {
        if (is_exact || path->failed || !text_alike(name, text_from(entry.name)))
            continue;
        buffer_truncate(path, folder_size);
        buffer_add_string(path, entry.name);
        is_exact = text_is(name, entry.name);
    }
    uv_fs_req_cleanup(&request);
}

static bool names_a_file(struct buffer *path)
{
    return !path->failed && file_exists(buffer_string(path));
}

static void start_at(struct text folder, const char *name, struct buffer *path)
{
    buffer_truncate(path, 0);
    if (!file_is_absolute(name) && !text_is(folder, "."))
        buffer_add_format(path, "%.*s/", TEXT_ARGS(folder));
}

bool locate_in(struct text folder, const char *name, struct buffer *path)
{
    start_at(folder, name, path);
    buffer_add_string(path, name);
    if (names_a_file(path))
        return true;

    start_at(folder, name, path);
    while (*name && !path->failed) {
        size_t size = strcspn(name, separators);

        if (size > 0)
            add_as_spelled(path, (struct text){name, size});
        else
            buffer_add_byte(path, '/');
        name += size > 0 ? size : strspn(name, separators);
    }
    return names_a_file(path);
}

bool locate_as_perftap(const char *name, struct buffer *path)
{
    static bool (*const add_folder[])(struct buffer *) = {file_add_working_folder,
                                                          file_add_program_folder};
    struct buffer folder = {.limit = LOCATE_MAX_PATH};
    bool is_found = false;

    for (size_t i = 0; i < COUNT_OF(add_folder) && !is_found; i++) {
        buffer_truncate(&folder, 0);
        is_found = add_folder[i](&folder) && locate_in(buffer_text(&folder), name, path);
    }
    buffer_release(&folder);
    return is_found;
}

static bool ends_in_separator(struct text path)
{
    return memchr(separators, path.data[path.size - 1], sizeof separators - 1) != NULL;
}

struct text locate_strip_name(struct text *path)
{
    struct text whole = *path;

    while (path->size > 0 && !ends_in_separator(*path))
        path->size--;
    struct text name = text_skip(whole, path->size);
    while (path->size > 0 && ends_in_separator(*path))
        path->size--;
    return name;
}
