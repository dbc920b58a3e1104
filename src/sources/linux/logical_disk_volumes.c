#include "sources/linux/logical_disk_volumes.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { MAX_PATH_BYTES = 64 << 20 }; /* of all volumes together */

static void choose_view(struct volumes *self, const char *proc_root)
{
    self->is_hosts_view = strcmp(proc_root, "/proc") != 0 &&
                          proc_exists(proc_root, "1/mountinfo") &&
                          proc_exists(proc_root, "1/root/");
    self->mountinfo.name = self->is_hosts_view ? "1/mountinfo" : "self/mountinfo";
}

/* Adds the path by which this process reaches what the mount table calls `path`. */
static void add_path(struct volumes *self, const char *proc_root, const char *path)
{
    if (self->is_hosts_view) {
        buffer_add_string(&self->paths, proc_root);
        buffer_add_string(&self->paths, "/1/root");
    }
    buffer_add_string(&self->paths, path);
    buffer_add_byte(&self->paths, '\0');
}

/* btrfs and FUSE on a disk go by a number that is no device's, but name one as their source. */
static uint64_t device_of(struct volumes *self, const char *proc_root, const struct mount *mount)
{
    struct text source = text_from(mount->source);
    struct stat status;

    if (mount->major != 0)
        return makedev(mount->major, mount->minor);
    if (!text_strip_prefix(&source, "/dev/"))
        return 0;
    buffer_truncate(&self->paths, 0);
    add_path(self, proc_root, mount->source);
    if (self->paths.failed || stat(self->paths.data, &status) != 0 || !S_ISBLK(status.st_mode))
        return 0;
    return status.st_rdev;
}

static void add_volume(struct volumes *self, const char *proc_root, const struct mount *mount)
{
    uint64_t key =
        hash_pair(makedev(mount->major, mount->minor), hash_text(text_from(mount->point)));
    struct volume *volume = roster_take(&self->roster, (struct text){(char *)&key, sizeof key});

    if (!volume)
        return;
    if (volume->query.key != key)
        *volume = (struct volume){.query.key = key, .device = device_of(self, proc_root, mount)};
    volume->point = mount->point;
    volume->is_risky = mount->is_risky;
    self->items[self->count++] = volume;
    if (volume->is_risky)
        self->risky[self->risky_count++] = &volume->query;
}

static bool give_paths(struct volumes *self, const char *proc_root)
{
    buffer_truncate(&self->paths, 0);
    for (size_t i = 0; i < self->count; i++)
        add_path(self, proc_root, self->items[i]->point);
    if (self->paths.failed)
        return false;

    const char *path = self->paths.data;
    for (size_t i = 0; i < self->count; i++, path += strlen(path) + 1)
        self->items[i]->query.path = path;
    return true;
}

static bool follow_table(struct volumes *self, const char *proc_root, struct error *err)
{
    size_t count = self->table.count;

    self->count = self->risky_count = 0;
    self->roster.item_size = sizeof(struct volume);
    self->paths.limit = MAX_PATH_BYTES;
    if (!array_reserve(&self->items, &self->capacity, count, sizeof(struct volume *)) ||
        !array_reserve(&self->risky, &self->risky_capacity, count, sizeof(struct mount_query *)))
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++)
        add_volume(self, proc_root, &self->table.mounts[i]);
    if (!roster_sweep(&self->roster, err))
        return error_wrap(err, "filesystems");
    return give_paths(self, proc_root) ||
           error_set(err, "out of memory, or the paths of filesystems pass the limit of %d MB",
                     MAX_PATH_BYTES >> 20);
}

bool volumes_refresh(struct volumes *volumes, const char *proc_root, struct error *err)
{
    struct text text;

    if (volumes->is_current && !proc_file_may_have_changed(&volumes->mountinfo))
        return true;
    if (!volumes->is_current) {
        proc_file_close(&volumes->mountinfo);
        choose_view(volumes, proc_root);
    }
    volumes->is_current = false;
    if (!proc_file_read(&volumes->mountinfo, proc_root, &text, err) ||
        !mount_table_parse(&volumes->table, text, err) || !follow_table(volumes, proc_root, err))
        return false;
    volumes->is_current = true;
    return true;
}

void volumes_release(struct volumes *volumes)
{
    free(volumes->items);
    free(volumes->risky);
    roster_release(&volumes->roster);
    proc_file_close(&volumes->mountinfo);
    mount_table_release(&volumes->table);
    buffer_release(&volumes->paths);
    *volumes = (struct volumes){0};
}
