/* The processes that exist, oldest first, each with what is remembered of it from scan to scan. */
#pragma once
#include "base/error.h"
#include "base/map.h"
#include "model/schema.h"
#include "sources/linux/proc_file.h"
#include "sources/linux/process_files.h"
#include "sources/linux/process_roll.h"

enum {
    PROCESS_TABLE_MAX_PROCESSES = 1000000,
    /* Keeping a file open halves the cost of reading it. It is done for those that are read in
     * every scan: for this many, and with at most a quarter of the descriptors that we may have. */
    PROCESS_TABLE_MAX_OPEN_FILES = 16384,
};

/* What is known of a process, by what can change it and by its file. */
enum process_part {
    PROCESS_WORK = 1,     /* stat, but for the next: only running changes it */
    PROCESS_STANDING = 2, /* stat's parent_pid, virtual_bytes and nice */
    PROCESS_RESIDENT = 4,
    PROCESS_STATUS = 8, /* sizes */
    PROCESS_IO = 16,    /* only running changes it; see process_io.h */
};

enum process_file { PROCESS_FILE_STAT, PROCESS_FILE_STATM, PROCESS_FILE_STATUS, PROCESS_FILES };

struct process {
    uint32_t pid;
    unsigned current; /* the parts that are up to date */
    struct process_stat stat;
    uint64_t resident;
    uint64_t sizes[PROCESS_SIZES];
    uint64_t clock;        /* proc_clock, when stat was known to be true */
    char *name;            /* never empty */
    char *unit;            /* NULL if it has none, and before process_find_unit */
    struct process_io *io; /* NULL at first; freed with the process */

    /* Private to this and process_parts.c. */
    bool is_alive;
    uint64_t mark, former_mark;
    uint64_t busy_until;
    struct kept_file {
        bool is_open;
        int descriptor;
        uint32_t read_in; /* the scan; 0 for none */
    } files[PROCESS_FILES];
    uint64_t comm_hash;
    uint64_t unit_valid_until;
};

struct process_table {
    struct process *processes;
    size_t count;
    struct process_roll roll; /* open once a scan has succeeded */
    bool was_refused;         /* ever, a file of another user's process */
    struct process_storage storage;

    /* Private to this and process_parts.c. */
    size_t capacity;
    struct map by_pid;
    uint32_t likely_index; /* the one after that of the last answer */
    uint32_t scans;
    size_t spare_files;
    int shortage; /* an errno, if this scan has lacked descriptors or memory */
};

void process_table_init(struct process_table *table);
/* Brings the list up to date, and each process's name and PROCESS_WORK. is_single: it is the only
 * scan. */
bool process_table_scan(struct process_table *table, const char *proc_root, bool is_single,
                        struct error *err);
void process_table_release(struct process_table *table);

/* proc_clock in steps of 10 µs, about what reading a process's file takes. Finer digits are noise,
 * which a recording would have to keep for every process in every round. */
static inline uint64_t process_clock(void)
{
    const uint64_t step = SCHEMA_TICKS_PER_SECOND / 100000;

    return proc_clock() / step * step;
}
