/* LogicalDisk: the space on each mounted filesystem, and the I/O of the device behind it. */
#include "base/hash.h"
#include "model/total.h"
#include "sources/linux/logical_disk_volumes.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/sources.h"

#include <errno.h>
#include <sys/sysmacros.h>

enum { MEGABYTE = 1 << 20 };

enum {
    FREE_SPACE = DISK_COUNTER_COUNT,
    FREE_MEGABYTES,
    TOTAL_MEGABYTES,
    FREE_INODE_SHARE,
    FREE_INODES,
    TOTAL_INODES,
    COUNTER_COUNT,
};

static const struct counter_def counters[COUNTER_COUNT] = {
    DISK_COUNTER_DEFS,
    [FREE_SPACE] = {"% Free Space", COUNTER_FRACTION,
                    "Free Megabytes as a share of Total Megabytes (statfs)."},
    [FREE_MEGABYTES] = {"Free Megabytes", COUNTER_VALUE,
                        "Space that any user can fill, so without root's reserve (statfs "
                        "f_bavail).",
                        UNIT_MEGABYTES},
    [TOTAL_MEGABYTES] = {"Total Megabytes", COUNTER_VALUE,
                         "The size of the filesystem (statfs f_blocks). Linux only.",
                         UNIT_MEGABYTES},
    [FREE_INODE_SHARE] = {"% Free Inodes", COUNTER_FRACTION,
                          "Free Inodes as a share of Total Inodes (statfs). Linux only."},
    [FREE_INODES] = {"Free Inodes", COUNTER_VALUE,
                     "How many more files can be made (statfs f_ffree). Linux only."},
    [TOTAL_INODES] = {"Total Inodes", COUNTER_VALUE,
                      "How many files it can hold, if it has a limit (statfs f_files). Linux "
                      "only."},
};

static const struct schema schema = {
    "LogicalDisk", "Mounted filesystems, local and remote, each once and by its mount point.",
    .has_instances = true, counters, COUNTER_COUNT};

enum { DISKSTATS };

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {
    [DISKSTATS] = {"diskstats", PROC_ANY, .is_optional = true}};

struct logical_disk {
    struct proc_source base;
    struct volumes volumes;
    struct mount_survey survey;
    struct total *total;
};

static bool wants_space_of(struct reading *reading, const struct frame *frame, struct text name)
{
    const bool *wanted = reading_wants_of(reading, frame, name);

    for (size_t i = FREE_SPACE; i < COUNTER_COUNT; i++) {
        if (wanted[i])
            return true;
    }
    return false;
}

static void read_devices(struct logical_disk *self, struct reading *reading)
{
    struct text text = proc_source_read_part(&self->base, DISKSTATS, reading);
    struct diskstats_line line;

    while (diskstats_next(&text, &line)) {
        uint64_t device = makedev((uint32_t)line.major, (uint32_t)line.minor);

        for (size_t i = 0; device != 0 && i < self->volumes.count; i++) {
            struct volume *volume = self->volumes.items[i];

            if (volume->device == device) {
                disk_update(&volume->disk, &line, self->base.files[DISKSTATS].clock);
                volume->has_disk = true;
            }
        }
    }
}

static void add_rows(struct logical_disk *self, struct reading *reading, struct frame *frame)
{
    bool is_for_total = wants_space_of(reading, frame, TEXT_OF("_Total"));

    for (size_t i = 0; i < self->volumes.count; i++) {
        struct volume *volume = self->volumes.items[i];
        struct instance_key key = {.name = text_from(volume->point),
                                   .identity =
                                       hash_pair(volume->query.key, volume->disk.generation)};

        volume->row = frame_add_row(frame, key);
        volume->query.is_wanted =
            volume->row != FRAME_NO_ROW &&
            (is_for_total ||
             wants_space_of(reading, frame, frame_instance(frame, volume->row).name));
        if (volume->has_disk)
            disk_fill(&volume->disk, frame, volume->row);
        volume->has_disk = false;
    }
}

static void set_space(struct frame *frame, size_t row, const struct mount_space *space)
{
    uint64_t free_mb = space->free_bytes / MEGABYTE;
    uint64_t size_mb = space->size_bytes / MEGABYTE;

    /* In megabytes, as on Windows: those who want the size take it from the base. */
    if (size_mb > 0) {
        frame_set_pair(frame, row, FREE_SPACE, free_mb, size_mb);
        frame_set(frame, row, FREE_MEGABYTES, free_mb);
        frame_set(frame, row, TOTAL_MEGABYTES, size_mb);
    }
    /* One that has no limit says 0, or all ones. */
    if (space->inodes > 0 && space->inodes <= INT64_MAX && space->free_inodes <= space->inodes) {
        frame_set_pair(frame, row, FREE_INODE_SHARE, space->free_inodes, space->inodes);
        frame_set(frame, row, FREE_INODES, space->free_inodes);
        frame_set(frame, row, TOTAL_INODES, space->inodes);
    }
}

/* It is not ours to see, has just been unmounted, or has no notion of space. */
static bool is_no_fault(int code)
{
    return code == EACCES || code == EPERM || code == ENOENT || code == ENOSYS;
}

static bool read_space(const struct logical_disk *self, const struct volume *volume,
                       struct frame *frame, struct error *err)
{
    if (volume->is_risky && !mount_survey_check(&self->survey, &volume->query, err))
        return false;

    struct mount_space space =
        volume->is_risky ? volume->query.space : mount_space_of(volume->query.path);
    if (space.error != 0 && !is_no_fault(space.error))
        return error_errno(err, space.error, "cannot read the free space");
    set_space(frame, volume->row, &space);
    return true;
}

static bool logical_disk_read(void *source, struct reading *reading, struct error *err)
{
    struct logical_disk *self = source;
    struct volumes *volumes = &self->volumes;
    struct frame *frame = reading_frame(reading, &schema);

    if (!frame)
        return true;
    if (!volumes_refresh(volumes, self->base.root.proc, err))
        return false;
    if (reading_wants_any(reading, frame, 0, DISK_COUNTER_COUNT - 1))
        read_devices(self, reading);
    add_rows(self, reading, frame);
    mount_survey_run(&self->survey, volumes->risky, volumes->risky_count);

    total_begin(self->total);
    for (size_t i = 0; i < volumes->count; i++) {
        const struct volume *volume = volumes->items[i];
        struct error cause;

        if (volume->query.is_wanted && !read_space(self, volume, frame, &cause))
            reading_problem(reading, &cause, "%s(%s)", schema.name, volume->point);
        total_take(self->total, frame, volume->row, false);
    }
    total_end(self->total, frame, TEXT_OF("_Total"));
    return true;
}

static void logical_disk_close(void *source)
{
    struct logical_disk *self = source;

    mount_survey_release(&self->survey);
    volumes_release(&self->volumes);
    total_free(self->total);
    proc_source_close(self);
}

static void *logical_disk_open(const struct source_options *options, struct error *err)
{
    struct logical_disk *self = proc_source_open(sizeof *self, files, options, err);

    if (!self || (self->total = total_new(&schema)))
        return self;
    logical_disk_close(self);
    error_no_memory(err);
    return NULL;
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class logical_disk_source = {"logical-disk", schemas, logical_disk_open,
                                                 logical_disk_read, logical_disk_close};
