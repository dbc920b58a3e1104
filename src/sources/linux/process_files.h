/* The files under /proc/PID, and the folders that hold numbers. None of these files takes the lock
 * on its process's memory map, so a process that is stuck in a page fault holds up nothing.
 *
 * `root` is an open descriptor of the proc root. Nothing here says why it failed: processes end at
 * any moment, and those of other users keep their secrets. */
#pragma once
#include "base/text.h"

/* Room for stat, io or cgroup; and for status, but for a list of over a thousand groups. */
struct process_storage {
    char bytes[16384];
};

/* Gives -1 and errno on failure. */
int process_open(int root, uint32_t pid, const char *name);
/* From its start, in one read, up to the last line end. Empty on failure. */
struct text process_read_open(int descriptor, struct process_storage *storage);
struct text process_read(int root, uint32_t pid, const char *name, struct process_storage *storage);

/* Walks the entries of an open folder whose names are numbers. Start as `{.folder = …}`. */
struct numbered_entries {
    int folder;
    int error; /* an errno, if the walk ended early */

    /* Private. */
    size_t at, size;
    char bytes[16384];
};

bool numbered_entries_next(struct numbered_entries *entries, uint32_t *number);

/* Times are in jiffies. */
struct process_stat {
    uint64_t parent_pid;
    uint64_t minor_faults, major_faults;
    uint64_t child_faults; /* grows whenever it reaps a child */
    uint64_t user_time, system_time;
    uint64_t start_time; /* since boot */
    uint64_t threads;
    uint64_t virtual_bytes;
    int64_t nice;
    bool is_dead; /* a zombie, with no thread left */
};

/* The name is comm, which may be any bytes or none. A kernel worker's lacks the job that it is
 * doing at the moment. False unless the text is whole. */
bool process_parse_stat(struct text text, struct process_stat *stat, struct text *name);

enum process_size {
    PROCESS_VIRTUAL_PEAK,
    PROCESS_RESIDENT_PEAK,
    PROCESS_ANONYMOUS,
    PROCESS_SWAPPED,
    PROCESS_DATA,
    PROCESS_STACK,
    PROCESS_SIZES,
};

/* A kernel thread has no sizes, and a kernel before 4.5 has no PROCESS_ANONYMOUS. */
#define PROCESS_NO_SIZE UINT64_MAX

/* Both give bytes. stat has what is resident too, but without what each processor has yet to hand
 * in. */
bool process_parse_statm(struct text text, uint64_t *resident);
void process_parse_status(struct text text, uint64_t sizes[PROCESS_SIZES]);

/* The innermost systemd unit in a cgroup file of either version; empty if it names none. */
struct text process_parse_unit(struct text cgroup);

/* The kernel cuts comm at 15 bytes. If the name of the program's file goes on from there, gives
 * that; else comm. */
struct text process_complete_name(int root, uint32_t pid, struct text comm,
                                  struct process_storage *storage);

/* How many it has open, which procfs tells since Linux 6.2. False for none, as before that. */
bool process_ask_descriptors(int root, uint32_t pid, uint64_t *count);
