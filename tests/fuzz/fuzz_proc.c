/* The text of /proc and /sys. The first part names a source. Each of the others is a file's name on
 * a line and then its content, and the source is read after each. */
#include "play.h"
#include "sources/linux/mount_table.h"
#include "sources/linux/sources.h"

#include <stdio.h>

enum { MAX_READS = 16 };

/* Not the logical disks, which would ask the system about whatever the mount table names. */
static const struct source_class *const classes[] = {
    &processor_source,         &system_source,    &memory_source,
    &paging_file_source,       &pressure_source,  &physical_disk_source,
    &network_interface_source, &transport_source, &process_source,
};

static const char *const files[] = {
    "proc/stat",
    "proc/interrupts",
    "proc/softirqs",
    "proc/loadavg",
    "proc/uptime",
    "proc/meminfo",
    "proc/vmstat",
    "proc/swaps",
    "proc/diskstats",
    "proc/pressure/cpu",
    "proc/pressure/io",
    "proc/pressure/memory",
    "proc/net/dev",
    "proc/net/snmp",
    "proc/net/snmp6",
    "proc/sys/fs/file-nr",
    "proc/7/stat",
    "proc/7/statm",
    "proc/7/status",
    "proc/7/io",
    "proc/7/cgroup",
    "sys/devices/system/node/online",
    "sys/devices/system/node/node0/cpulist",
    "sys/devices/system/node/node1/cpulist",
};

/* Returns a bit for the file, if it is one of those. */
static uint32_t write_part(struct text part)
{
    struct text name = {0};

    text_next_part(&part, '\n', &name);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (text_is(name, files[i])) {
            fuzz_write(files[i], bytes_from_text(part));
            return UINT32_C(1) << i;
        }
    }
    return 0;
}

static void read_source(const struct source_class *class, struct bytes parts)
{
    struct source_options options = source_defaults;
    struct play play = play_open();
    uint32_t written = 0;
    struct bytes part;
    struct error err;

    options.proc_root = fuzz_path("proc");

    void *source = class->open(&options, &err);
    FUZZ_CHECK(source);
    for (size_t i = 0; i < MAX_READS && fuzz_next_part(&parts, &part); i++) {
        written |= write_part(bytes_as_text(part));
        play_begin(&play);
        if (class->read(source, play.reading, &err))
            play_end(&play);
    }
    play_close(&play);
    class->close(source);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (written >> i & 1)
            remove(fuzz_path(files[i]));
    }
}

static void read_mounts(struct text mountinfo)
{
    struct mount_table table = {0};
    struct error err;

    mount_table_parse(&table, mountinfo, &err);
    for (size_t i = 0; i < table.count; i++)
        FUZZ_CHECK(strlen(table.mounts[i].point) + strlen(table.mounts[i].source) <=
                   mountinfo.size);
    mount_table_release(&table);
}

void fuzz_one(struct bytes input)
{
    struct bytes name = {0};

    fuzz_write("proc/7/comm", (struct bytes){0}); /* so that the folders are always there */
    fuzz_next_part(&input, &name);
    if (text_is(bytes_as_text(name), "mounts"))
        read_mounts(bytes_as_text(input));
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (text_is(bytes_as_text(name), classes[i]->name))
            read_source(classes[i], input);
    }
}
