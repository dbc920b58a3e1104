#include "os/scratch.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "os/disk.h"

#include <stdio.h>
#include <stdlib.h>

#define PREFIX "tacho-scratch-"

enum {
    MAX_BASE_BYTES = 1024,
    MAX_PATH_BYTES = 2048,
    SETTLED_S = 10, /* a younger folder may be one whose maker has yet to lock it */
};

struct place {
    char path[MAX_PATH_BYTES];
};

struct scratch {
    struct place folder;
    struct place file;
    uv_file lock; /* held for as long as the folder is in use */
};

/* Empty if it is too long. */
static struct place place_in(const char *folder, const char *name)
{
    struct place place;

    if (snprintf(place.path, sizeof place.path, "%s/%s", folder, name) >= MAX_PATH_BYTES)
        place.path[0] = '\0';
    return place;
}

static bool remove_file(void *folder, const char *name)
{
    struct error ignored;

    disk_remove(place_in(folder, name).path, &ignored);
    return true;
}

static void remove_folder(struct place *folder)
{
    struct error ignored;
    uv_fs_t request;

    disk_list(folder->path, remove_file, folder->path, &ignored);
    DISK_CALL(&request, uv_fs_rmdir, folder->path);
}

static bool look_at_folder(const struct place *folder, uv_stat_t *status)
{
    uv_fs_t request;
    int result = DISK_CALL(&request, uv_fs_lstat, folder->path);

    *status = request.statbuf;
    return result == 0 && (status->st_mode & S_IFMT) == S_IFDIR;
}

static void remove_if_abandoned(struct place folder, uint64_t user)
{
    uv_stat_t status;

    if (!look_at_folder(&folder, &status) || status.st_uid != user ||
        clock_utc_ns() / NS_PER_SECOND - status.st_mtim.tv_sec < SETTLED_S)
        return;

    uv_file lock = disk_lock(place_in(folder.path, "lock").path);
    if (lock >= 0) {
        disk_close(lock);
        remove_folder(&folder);
    }
}

static void sweep(const char *base, const struct place *own)
{
    uv_stat_t status;
    uv_fs_t request;

    if (!look_at_folder(own, &status))
        return;
    if (uv_fs_scandir(NULL, &request, base, 0, NULL) >= 0) {
        for (uv_dirent_t entry; uv_fs_scandir_next(&request, &entry) == 0;) {
            struct text name = text_from(entry.name);

            if (text_strip_prefix(&name, PREFIX))
                remove_if_abandoned(place_in(base, entry.name), status.st_uid);
        }
    }
    uv_fs_req_cleanup(&request);
}

static int make_folder(struct scratch *scratch, const char *base)
{
    uv_fs_t request;
    int result = uv_fs_mkdtemp(NULL, &request, place_in(base, PREFIX "XXXXXX").path, NULL);

    if (result == 0)
        snprintf(scratch->folder.path, sizeof scratch->folder.path, "%s", request.path);
    uv_fs_req_cleanup(&request);
    if (result != 0)
        return result;
    if ((scratch->lock = disk_lock(place_in(scratch->folder.path, "lock").path)) >= 0)
        return 0;
    remove_folder(&scratch->folder);
    return scratch->lock;
}

struct scratch *scratch_open(const char *file_name, struct error *err)
{
    char base[MAX_BASE_BYTES] = "the temporary folder";
    size_t size = sizeof base;
    struct scratch *scratch = malloc(sizeof *scratch);
    int result = scratch ? uv_os_tmpdir(base, &size) : UV_ENOMEM;

    if (result == 0 && (result = make_folder(scratch, base)) == 0) {
        scratch->file = place_in(scratch->folder.path, file_name);
        sweep(base, &scratch->folder);
        return scratch;
    }
    error_format(err, "cannot make a temporary folder in %s: %s", base, uv_strerror(result));
    free(scratch);
    return NULL;
}

void scratch_close(struct scratch *scratch)
{
    if (!scratch)
        return;
    disk_close(scratch->lock);
    remove_folder(&scratch->folder);
    free(scratch);
}

const char *scratch_file(const struct scratch *scratch)
{
    return scratch->file.path;
}
