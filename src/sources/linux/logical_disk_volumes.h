/* The instances of LogicalDisk: the mounted filesystems, each with what is remembered of it from
 * read to read. Start as `{0}`. */
#pragma once
#include "sources/linux/diskstats.h"
#include "sources/linux/mount_survey.h"
#include "sources/linux/mount_table.h"
#include "sources/linux/proc_file.h"
#include "sources/linux/roster.h"

struct volume {
    const char *point;
    bool is_risky;
    struct mount_query query; /* its key is the volume's identity */
    uint64_t device;          /* the block device behind it, as makedev gives it; else 0 */
    struct disk disk;

    /* Of this read. */
    bool has_disk;
    size_t row;
};

struct volumes {
    struct volume **items;
    size_t count;
    struct mount_query **risky; /* the queries of those that are */
    size_t risky_count;

    /* Private. */
    size_t capacity;
    size_t risky_capacity;
    struct roster roster; /* owns the volumes */
    struct proc_file mountinfo;
    bool is_hosts_view;
    bool is_current;
    struct mount_table table;
    struct buffer paths;
};

/* Follows the mount table: this process's under /proc, and under any other root that of process 1
 * if its files can be reached. The kernel's own table is read only when it has changed. */
bool volumes_refresh(struct volumes *volumes, const char *proc_root, struct error *err);
void volumes_release(struct volumes *volumes);
