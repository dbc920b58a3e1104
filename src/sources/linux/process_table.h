/* The processes that exist, oldest first, each with what is remembered of it from scan to scan. */
#pragma once
#include "base/error.h"
#include "base/map.h"
#include "model/schema.h"
#include "sources/linux/proc_file.h"
#include "sources/linux/process_files.h"

enum {
    PROCESS_TABLE_MAX_PROCESSES = 1000000,
    /* Keeping a stat file open halves the cost of reading it. It is done for this many processes,
     * and with at most a quarter of the descriptors that we may have. */
    PROCESS_TABLE_MAX_OPEN_FILES = 16384,
};

struct process {
    uint32_t pid;
    struct process_stat stat;
    uint64_t clock;        /* proc_clock, when stat was read */
    char *name;            /* never empty */
    char *unit;            /* NULL if it has none, and before process_table_find_unit */
    struct process_io *io; /* NULL at first; freed with the process */

    /* Private. */
    int stat_file; /* or -1 */
    bool is_alive;
    uint64_t comm_hash;
    uint64_t unit_valid_until;
};

/* Start as `{.root = -1}`. */
struct process_table {
    struct process *processes;
    size_t count;
    int root; /* the proc root, open once a scan has succeeded */
    bool is_procfs;
    struct process_storage storage; /* for anyone's use between calls */

    /* Private. */
    size_t capacity;
    struct map by_pid;
    size_t spare_files;
};

/* Reads the stat file of every process, and nothing more unless one is new or renamed. */
bool process_table_scan(struct process_table *table, const char *proc_root, struct error *err);
/* Brings process.unit up to date, if it is time to. */
void process_table_find_unit(struct process_table *table, struct process *process);
void process_table_release(struct process_table *table);

/* proc_clock in steps of 10 µs, about what reading a process's file takes. Finer digits are noise,
 * which a recording would have to keep for every process in every round. */
static inline uint64_t process_clock(void)
{
    const uint64_t step = SCHEMA_TICKS_PER_SECOND / 100000;

    return proc_clock() / step * step;
}
