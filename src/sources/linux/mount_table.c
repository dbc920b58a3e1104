#include "sources/linux/mount_table.h"

#include "base/array.h"
#include "base/hash.h"
#include "sources/linux/proc_file.h"

#include <stdlib.h>

enum { MAX_DEPTH = 256 }; /* of mounts on mounts; a table torn by a change can hold a cycle */

enum kind {
    KIND_SERVED,    /* by a server or a program, or of a type that is not listed here */
    KIND_DISK,      /* answers from the kernel's memory */
    KIND_IMAGE,     /* always full, or shows another's space: of interest only as `/` */
    KIND_MEMORY,    /* holds no files on any disk */
    KIND_INTERFACE, /* likewise, and is served by a program */
};

static const char *const types_of_kind[] = {
    [KIND_DISK] = "ext4 xfs btrfs zfs vfat ext3 ext2 f2fs bcachefs exfat msdos ntfs ntfs3 jfs "
                  "reiserfs nilfs2 hfsplus ubifs jffs2 iso9660 udf",
    [KIND_IMAGE] = "overlay squashfs erofs cramfs aufs",
    [KIND_MEMORY] = "tmpfs proc sysfs nsfs cgroup cgroup2 devtmpfs devpts mqueue ramfs rootfs "
                    "hugetlbfs bpf debugfs tracefs securityfs selinuxfs configfs pstore efivarfs "
                    "fusectl binfmt_misc binder rpc_pipefs nfsd resctrl xenfs",
    [KIND_INTERFACE] = "autofs fuse.lxcfs fuse.gvfsd-fuse fuse.portal fuse.snapfuse",
};

struct mount_line {
    uint64_t id, parent_id;
    uint32_t major, minor;
    size_t point_at, source_at; /* in table.texts */
    enum kind kind;
    bool is_whole; /* it shows its filesystem from the top, not from a folder within */
    bool is_risky;
};

static enum kind kind_of(struct text type)
{
    for (size_t kind = 0; kind < COUNT_OF(types_of_kind); kind++) {
        struct text types = text_from(types_of_kind[kind]);

        for (struct text word; text_next_word(&types, &word);) {
            if (text_equal(word, type))
                return (enum kind)kind;
        }
    }
    return KIND_SERVED;
}

/* Returns where the string starts. */
static size_t add_decoded(struct buffer *texts, struct text text)
{
    size_t start = texts->size;

    proc_add_unescaped(texts, text);
    buffer_add_byte(texts, '\0');
    return start;
}

static bool parse_device(struct text text, struct mount_line *line)
{
    struct text first;
    uint64_t major, minor;

    if (!text_next_part(&text, ':', &first) || !text_to_u64(first, &major) ||
        !text_to_u64(text, &minor) || major > UINT32_MAX || minor > UINT32_MAX)
        return false;
    line->major = (uint32_t)major;
    line->minor = (uint32_t)minor;
    return true;
}

/* 36 35 8:1 /root /point options optional:1 optional:2 - type source options */
static bool parse_line(struct text text, struct mount_line *line, struct buffer *texts)
{
    enum { ID, PARENT_ID, DEVICE, ROOT, POINT, FIELDS };
    struct text fields[FIELDS], field, type, source;

    for (size_t i = 0; i < FIELDS; i++) {
        if (!text_next_part(&text, ' ', &fields[i]))
            return false;
    }
    while (text_next_part(&text, ' ', &field) && !text_is(field, "-"))
        continue;
    if (!text_next_part(&text, ' ', &type) || !text_next_part(&text, ' ', &source) ||
        !text_to_u64(fields[ID], &line->id) || !text_to_u64(fields[PARENT_ID], &line->parent_id) ||
        !parse_device(fields[DEVICE], line) || !text_is(text_head(fields[POINT], 1), "/"))
        return false;
    line->kind = kind_of(type);
    line->is_whole = text_is(fields[ROOT], "/");
    line->point_at = add_decoded(texts, fields[POINT]);
    line->source_at = add_decoded(texts, source);
    return !texts->failed;
}

static struct text point_of(const struct mount_table *table, const struct mount_line *line)
{
    return text_from(table->texts.data + line->point_at);
}

static uint64_t place_key(uint64_t parent_id, struct text point)
{
    return hash_pair(parent_id, hash_text(point));
}

static uint64_t device_key(const struct mount_line *line)
{
    return (uint64_t)line->major << 32 | line->minor;
}

static bool add_line(struct mount_table *table, struct mount_line line)
{
    uint32_t index = (uint32_t)table->line_count;

    if (!ARRAY_RESERVE(table->lines, table->line_capacity, table->line_count + 1))
        return false;
    table->lines[table->line_count++] = line;
    return map_put(&table->by_id, line.id, index) &&
           (line.parent_id == line.id ||
            map_put(&table->by_place, place_key(line.parent_id, point_of(table, &line)), index));
}

/* NULL for the top of the tree. */
static const struct mount_line *parent_of(const struct mount_table *table,
                                          const struct mount_line *line)
{
    uint32_t index;

    if (line->parent_id == line->id || !map_get(&table->by_id, line->parent_id, &index))
        return NULL;
    return &table->lines[index];
}

/* Whether another mount on the same parent covers a folder on the way to this one. */
static bool is_cut_off(const struct mount_table *table, const struct mount_line *line)
{
    struct text folder = point_of(table, line);

    while ((folder = text_head(folder, text_find_last(folder, '/'))).size > 0) {
        if (map_get(&table->by_place, place_key(line->parent_id, folder), NULL))
            return true;
    }
    return false;
}

/* Goes up through the mounts that its path crosses. False if the path leads somewhere else. */
static bool trace_path(const struct mount_table *table, struct mount_line *line)
{
    const struct mount_line *step = line;

    if (map_get(&table->by_place, place_key(line->id, point_of(table, line)), NULL))
        return false;
    for (int depth = 0; step; step = parent_of(table, step)) {
        if (++depth > MAX_DEPTH || is_cut_off(table, step))
            return false;
        line->is_risky |= step->kind == KIND_SERVED || step->kind == KIND_INTERFACE;
    }
    return true;
}

static bool is_root(const struct mount_table *table, const struct mount_line *line)
{
    return text_is(point_of(table, line), "/");
}

static bool holds_files(const struct mount_table *table, const struct mount_line *line)
{
    return line->kind == KIND_SERVED || line->kind == KIND_DISK ||
           (line->kind == KIND_IMAGE && is_root(table, line));
}

static int rank_of(const struct mount_table *table, const struct mount_line *line)
{
    return is_root(table, line) ? 2 : line->is_whole;
}

/* Notes in by_device which line stands for each filesystem. */
static bool choose_lines(struct mount_table *table)
{
    for (uint32_t i = 0; i < table->line_count; i++) {
        struct mount_line *line = &table->lines[i];
        uint32_t rival;

        if (!holds_files(table, line) || !trace_path(table, line))
            continue;
        if (map_get(&table->by_device, device_key(line), &rival) &&
            rank_of(table, &table->lines[rival]) >= rank_of(table, line))
            continue;
        if (!map_put(&table->by_device, device_key(line), i))
            return false;
    }
    return true;
}

static bool list_mounts(struct mount_table *table)
{
    if (!ARRAY_RESERVE(table->mounts, table->capacity, table->by_device.count + 1))
        return false;
    for (size_t i = 0; i < table->line_count; i++) {
        const struct mount_line *line = &table->lines[i];
        uint32_t chosen;

        if (map_get(&table->by_device, device_key(line), &chosen) && chosen == i)
            table->mounts[table->count++] = (struct mount){
                .point = table->texts.data + line->point_at,
                .source = table->texts.data + line->source_at,
                .major = line->major,
                .minor = line->minor,
                .is_risky = line->is_risky,
            };
    }
    return true;
}

bool mount_table_parse(struct mount_table *table, struct text mountinfo, struct error *err)
{
    table->count = table->line_count = 0;
    buffer_truncate(&table->texts, 0);
    table->texts.limit = mountinfo.size + 1;
    map_clear(&table->by_id);
    map_clear(&table->by_place);
    map_clear(&table->by_device);

    for (struct text text; text_next_part(&mountinfo, '\n', &text);) {
        struct mount_line line = {0};

        if (!parse_line(text, &line, &table->texts))
            continue;
        if (table->line_count == MOUNT_TABLE_MAX_MOUNTS)
            return error_set(err, "more than the limit of %d mounts", MOUNT_TABLE_MAX_MOUNTS);
        if (!add_line(table, line))
            return error_no_memory(err);
    }
    if (table->texts.failed || !choose_lines(table) || !list_mounts(table))
        return error_no_memory(err);
    return true;
}

void mount_table_release(struct mount_table *table)
{
    free(table->mounts);
    free(table->lines);
    buffer_release(&table->texts);
    map_release(&table->by_id);
    map_release(&table->by_place);
    map_release(&table->by_device);
    *table = (struct mount_table){0};
}
