/* PhysicalDisk: whole disks, told from the rest of diskstats by the kernel's naming alone, so that
 * it is the same with and without sysfs. */
#include "base/hash.h"
#include "model/total.h"
#include "sources/linux/diskstats.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/roster.h"
#include "sources/linux/sources.h"

static const struct counter_def counters[] = {DISK_COUNTER_DEFS};

static const struct schema schema = {"PhysicalDisk", "Each whole disk, by the kernel's name.", true,
                                     counters, COUNT_OF(counters)};

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {{"diskstats", PROC_ANY}};

enum kind {
    KIND_DISK,
    KIND_SLOT,     /* made in advance, and a disk once it has been used */
    KIND_STAND_IN, /* likewise, but it lies in memory or in a file, and is no part of _Total */
    KIND_NONE,     /* it passes its requests on to disks, or is a drive for removable media */
};

static const struct {
    const char *prefix;
    enum kind kind;
} kinds[] = {
    {"loop", KIND_STAND_IN}, {"ram", KIND_STAND_IN},  {"zram", KIND_STAND_IN}, {"nbd", KIND_SLOT},
    {"dm-", KIND_NONE},      {"md", KIND_NONE},       {"bcache", KIND_NONE},   {"drbd", KIND_NONE},
    {"zd", KIND_NONE},       {"emcpower", KIND_NONE}, {"sr", KIND_NONE},       {"fd", KIND_NONE},
};

struct physical_disk_source {
    struct proc_source base;
    struct roster disks;
    struct total *total;
};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool strip_digits(struct text *text)
{
    size_t count = 0;

    while (count < text->size && is_digit(text->data[count]))
        count++;
    *text = text_skip(*text, count);
    return count > 0;
}

/* sda1 of sda, and nvme0n1p1 of nvme0n1. */
static bool is_partition_of(struct text name, struct text disk)
{
    struct text rest = text_skip(name, disk.size);

    return disk.size > 0 && text_equal(text_head(name, disk.size), disk) &&
           (!is_digit(disk.data[disk.size - 1]) || text_strip_prefix(&rest, "p")) &&
           strip_digits(&rest) && rest.size == 0;
}

static enum kind kind_of(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_strip_prefix(&name, kinds[i].prefix))
            return kinds[i].kind;
    }
    /* nvme0c1n1 is one path to nvme0n1, which counts the requests of all its paths. */
    if (text_strip_prefix(&name, "nvme") && strip_digits(&name) && text_strip_prefix(&name, "c"))
        return KIND_NONE;
    return KIND_DISK;
}

static void add_disk(struct physical_disk_source *self, const struct diskstats_line *line,
                     struct frame *frame)
{
    enum kind kind = kind_of(line->name);
    bool is_used = line->fields[DISKSTAT_READS] > 0 || line->fields[DISKSTAT_WRITES] > 0;

    if (kind == KIND_NONE || (kind != KIND_DISK && !is_used))
        return;
    struct disk *disk = roster_take(&self->disks, line->name);
    if (!disk)
        return;
    disk_update(disk, line, frame->clock);

    uint64_t identity = hash_pair(hash_text(line->name), disk->generation);
    size_t row = frame_add_row(frame, (struct instance_key){line->name, .identity = identity});
    disk_fill(disk, frame, row);
    if (kind != KIND_STAND_IN)
        total_take(self->total, frame, row, false);
}

static bool physical_disk_read(void *source, struct reading *reading, struct error *err)
{
    struct physical_disk_source *self = source;
    struct frame *frame = reading_frame(reading, &schema);
    struct text diskstats;
    struct text whole = {0};

    if (!frame)
        return true;
    if (!self->total && !(self->total = total_new(&schema)))
        return error_no_memory(err);
    if (!proc_source_read(&self->base, 0, &diskstats, err))
        return false;

    frame->clock = self->base.files[0].clock;
    total_begin(self->total);
    /* A disk's partitions come straight after it. */
    for (struct diskstats_line line; diskstats_next(&diskstats, &line);) {
        if (is_partition_of(line.name, whole))
            continue;
        whole = line.name;
        add_disk(self, &line, frame);
    }
    if (frame->row_count > 0)
        total_end(self->total, frame, TEXT_OF("_Total"));
    if (!roster_sweep(&self->disks, err))
        reading_problem(reading, err, "instances of %s", schema.name);
    return true;
}

static void *physical_disk_open(const struct source_options *options, struct error *err)
{
    struct physical_disk_source *self = proc_source_open(sizeof *self, files, options, err);

    if (self)
        self->disks.item_size = sizeof(struct disk);
    return self;
}

static void physical_disk_close(void *source)
{
    struct physical_disk_source *self = source;

    total_free(self->total);
    roster_release(&self->disks);
    proc_source_close(self);
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class physical_disk_source = {"physical-disk", schemas, physical_disk_open,
                                                  physical_disk_read, physical_disk_close};
