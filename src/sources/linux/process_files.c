#include "sources/linux/process_files.h"

#include "sources/linux/proc_source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COMM_SIZE = 15, PF_WQ_WORKER = 0x20 };

/* The fields of stat, by their numbers in proc(5). */
enum {
    STAT_STATE = 3,
    STAT_PPID,
    STAT_FLAGS = 9,
    STAT_MINFLT,
    STAT_CMINFLT,
    STAT_MAJFLT,
    STAT_CMAJFLT,
    STAT_UTIME,
    STAT_STIME,
    STAT_NICE = 19,
    STAT_NUM_THREADS,
    STAT_STARTTIME = 22,
    STAT_VSIZE,
    STAT_FIELDS,
};

struct entry_path {
    char string[48];
};

static struct entry_path path_of(uint32_t pid, const char *name)
{
    struct entry_path path;

    snprintf(path.string, sizeof path.string, "%" PRIu32 "/%s", pid, name);
    return path;
}

int process_open(int root, uint32_t pid, const char *name)
{
    return openat(root, path_of(pid, name).string, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

struct text process_read_open(int descriptor, struct process_storage *storage)
{
    ssize_t size = pread(descriptor, storage->bytes, sizeof storage->bytes, 0);

    while (size > 0 && storage->bytes[size - 1] != '\n')
        size--;
    return (struct text){storage->bytes, size > 0 ? (size_t)size : 0};
}

struct text process_read(int root, uint32_t pid, const char *name, struct process_storage *storage)
{
    int descriptor = process_open(root, pid, name);

    if (descriptor < 0)
        return (struct text){0};
    struct text text = process_read_open(descriptor, storage);
    close(descriptor);
    return text;
}

/* readdir wants a DIR, and making one allocates. */
bool numbered_entries_next(struct numbered_entries *entries, uint32_t *number)
{
    for (;;) {
        if (entries->at == entries->size) {
            long size =
                syscall(SYS_getdents64, entries->folder, entries->bytes, sizeof entries->bytes);

            if (size <= 0) {
                entries->error = size < 0 ? errno : 0;
                return false;
            }
            entries->at = 0;
            entries->size = (size_t)size;
        }

        const char *entry = entries->bytes + entries->at;
        uint16_t entry_size;
        uint64_t value;

        memcpy(&entry_size, entry + offsetof(struct dirent, d_reclen), sizeof entry_size);
        entries->at += entry_size;
        if (text_to_u64(text_from(entry + offsetof(struct dirent, d_name)), &value) &&
            value <= UINT32_MAX) {
            *number = (uint32_t)value;
            return true;
        }
    }
}

/* kworker/0:1-events and kworker/0:1+kblockd are the same thread. A rescuer, kworker/R-netns, has
 * no colon and keeps its name. */
static struct text without_job(struct text name)
{
    size_t colon = text_find(name, ':');

    name = text_head(name, text_find(name, '+'));
    return text_head(name, colon + text_find(text_skip(name, colon), '-'));
}

/* A negative number is given as its two's complement. */
static bool take_field(struct text *rest, uint64_t *value)
{
    bool is_negative = text_strip_prefix(rest, " -");

    if (proc_take_numbers(rest, value, 1) == 0)
        return false;
    if (is_negative)
        *value = -*value;
    return true;
}

bool process_parse_stat(struct text text, struct process_stat *stat, struct text *name)
{
    /* The name may hold anything, but nothing after it holds a bracket. */
    size_t opening = text_find(text, '(');
    size_t closing = text_find_last(text, ')');
    struct text rest = text_skip(text, closing + 1);
    uint64_t fields[STAT_FIELDS];
    struct text state;

    if (opening >= closing || !text_next_word(&rest, &state))
        return false;
    for (size_t i = STAT_PPID; i < STAT_FIELDS; i++) {
        if (!take_field(&rest, &fields[i]))
            return false;
    }
    *name = text_skip(text_head(text, closing), opening + 1);
    if (fields[STAT_FLAGS] & PF_WQ_WORKER)
        *name = without_job(*name);
    *stat = (struct process_stat){
        .parent_pid = fields[STAT_PPID],
        .minor_faults = fields[STAT_MINFLT],
        .major_faults = fields[STAT_MAJFLT],
        .child_faults = fields[STAT_CMINFLT] + fields[STAT_CMAJFLT],
        .user_time = fields[STAT_UTIME],
        .system_time = fields[STAT_STIME],
        .start_time = fields[STAT_STARTTIME],
        .threads = fields[STAT_NUM_THREADS],
        .virtual_bytes = fields[STAT_VSIZE],
        .nice = (int64_t)fields[STAT_NICE],
        /* The state is that of the first thread, which others may outlive. */
        .is_dead = (text_is(state, "Z") || text_is(state, "X")) && fields[STAT_NUM_THREADS] <= 1,
    };
    return rest.size > 0;
}

bool process_parse_statm(struct text text, uint64_t *resident)
{
    enum { SIZE, RESIDENT, FIELDS };
    uint64_t pages[FIELDS];

    if (proc_take_numbers(&text, pages, FIELDS) < FIELDS)
        return false;
    *resident = pages[RESIDENT] * (uint64_t)getpagesize();
    return true;
}

void process_parse_status(struct text text, uint64_t sizes[PROCESS_SIZES])
{
    static const char *const keys[PROCESS_SIZES] = {"VmPeak", "VmHWM",  "RssAnon",
                                                    "VmSwap", "VmData", "VmStk"};

    for (size_t i = 0; i < PROCESS_SIZES; i++)
        sizes[i] = proc_find_number(text, keys[i], &sizes[i]) ? sizes[i] * 1024 : PROCESS_NO_SIZE;
}

static struct text innermost_unit(struct text path)
{
    static const char *const kinds[] = {".service", ".scope", ".socket", ".mount", ".swap"};
    struct text unit = {0};

    for (struct text folder; text_next_part(&path, '/', &folder);) {
        /* systemd sets this before a name that could be taken for a controller's file. */
        text_strip_prefix(&folder, "_");
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            struct text stem = folder;

            if (text_strip_suffix(&stem, kinds[i]))
                unit = folder;
        }
    }
    return unit;
}

/* 1:name=systemd:/system.slice/nginx.service, or 0::/system.slice/nginx.service */
struct text process_parse_unit(struct text cgroup)
{
    struct text unit = {0};
    struct text line, number, controllers;

    while (unit.size == 0 && text_next_part(&cgroup, '\n', &line)) {
        if (text_next_part(&line, ':', &number) && text_next_part(&line, ':', &controllers) &&
            (controllers.size == 0 || text_is(controllers, "name=systemd")))
            unit = innermost_unit(line);
    }
    return unit;
}

struct text process_complete_name(int root, uint32_t pid, struct text comm,
                                  struct process_storage *storage)
{
    if (comm.size != COMM_SIZE)
        return comm;

    /* This reads the link and does not follow it, so the program's filesystem is not touched. */
    ssize_t size =
        readlinkat(root, path_of(pid, "exe").string, storage->bytes, sizeof storage->bytes);
    struct text path = {storage->bytes, size > 0 ? (size_t)size : 0};

    text_strip_suffix(&path, " (deleted)");
    struct text name = text_skip(path, text_find_last(path, '/') + 1);
    return text_equal(text_head(name, COMM_SIZE), comm) ? name : comm;
}

bool process_ask_descriptors(int root, uint32_t pid, uint64_t *count)
{
    struct stat status;

    if (fstatat(root, path_of(pid, "fd").string, &status, 0) != 0 || status.st_size <= 0)
        return false;
    *count = (uint64_t)status.st_size;
    return true;
}
