/* The filesystems that hold a machine's files, from the text of a mountinfo file.
 * Start one as `{0}`. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"

enum { MOUNT_TABLE_MAX_MOUNTS = 100000 }; /* lines; also the kernel's own default limit */

/* Its texts are valid until the next parse. */
struct mount {
    const char *point;
    const char *source; /* "/dev/sda1", "nas:/home" */
    uint32_t major, minor;
    /* Whether asking about it may wait for a server or a program: its own, or that of a mount on
     * the way to it. Every type that is not known to be local is taken to have one. */
    bool is_risky;
};

struct mount_table {
    /* In the order of the file. Each filesystem is here once, at a point where it is not hidden:
     * `/` if it can be, else the first that shows the whole of it, else the first. Left out are
     * those that lie in memory, and layers and read-only images other than `/`. */
    struct mount *mounts;
    size_t count;

    /* Private. */
    size_t capacity;
    struct mount_line *lines;
    size_t line_count;
    size_t line_capacity;
    struct buffer texts;
    struct map by_id;
    struct map by_place;
    struct map by_device;
};

/* Frees the memory. The table is empty and can be used again. */
void mount_table_release(struct mount_table *table);
/* Replaces the content, and skips lines that describe no mount. After a failure it is empty. */
bool mount_table_parse(struct mount_table *table, struct text mountinfo, struct error *err);
