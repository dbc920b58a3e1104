#include "sources/linux/process_table.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/schema.h"
#include "sources/linux/process_parts.h"

#include <stdlib.h>
#include <sys/resource.h>

/* A processor without ticks (nohz_full) adds to its thread's clock only once a second. So a process
 * that has just been at work is read whatever its mark. */
#define BUSY_FOR (2 * SCHEMA_TICKS_PER_SECOND)

void process_table_init(struct process_table *table)
{
    /* The first scan must not seem to follow the 0 of a file that was never read. */
    *table = (struct process_table){.roll = {.root = -1, .iterator = -1}, .scans = 1};
}

static bool open_root(struct process_table *table, const char *proc_root, bool is_single,
                      struct error *err)
{
    struct rlimit files;

    if (!process_roll_open(&table->roll, proc_root, is_single, err))
        return false;
    if (table->roll.is_procfs && getrlimit(RLIMIT_NOFILE, &files) == 0)
        table->spare_files = files.rlim_cur / 4 < PROCESS_TABLE_MAX_OPEN_FILES
                                 ? (size_t)files.rlim_cur / 4
                                 : PROCESS_TABLE_MAX_OPEN_FILES;
    return true;
}

/* Leaves it as a new process of the same pid. */
static void forget(struct process_table *table, struct process *process)
{
    struct process former = *process;

    *process = (struct process){.pid = former.pid};
    for (size_t i = 0; i < PROCESS_FILES; i++)
        process_close_file(table, &former.files[i]);
    free(former.name);
    free(former.unit);
    free(former.io);
}

static bool update_name(struct process_table *table, struct process *process, struct text comm)
{
    uint64_t comm_hash = hash_text(comm);
    struct process_storage storage; /* the table's holds comm */

    if (process->name && process->comm_hash == comm_hash)
        return true;
    free(process->name);
    /* No path could select an empty name. */
    process->name = text_duplicate(
        comm.size > 0 ? process_complete_name(table->roll.root, process->pid, comm, &storage)
                      : TEXT_OF("unnamed"));
    process->comm_hash = comm_hash;
    process->unit_valid_until = 0;
    return process->name != NULL;
}

static bool read_stat(struct process_table *table, struct process *process, struct error *err)
{
    struct text text = process_read_file(table, process, PROCESS_FILE_STAT);
    struct process_stat stat;
    struct text comm;

    if (!process_check_reads(table, err))
        return false;
    process->is_alive = process_parse_stat(text, &stat, &comm) && !stat.is_dead;
    if (!process->is_alive)
        return true;
    if (process->name && process->stat.start_time != stat.start_time)
        forget(table, process);

    bool has_worked = process->name && (stat.user_time != process->stat.user_time ||
                                        stat.system_time != process->stat.system_time);
    if (!update_name(table, process, comm))
        return error_no_memory(err);
    process->stat = stat;
    process->current = PROCESS_WORK | PROCESS_STANDING;
    process->clock = process_clock();
    process->is_alive = true;
    if (has_worked)
        process->busy_until = process->clock + BUSY_FOR;
    return true;
}

/* For a process that has answered the roll, at the time in its clock. */
static bool update(struct process_table *table, struct process *process, struct error *err)
{
    for (size_t i = 0; i < PROCESS_FILES; i++) {
        if (process->files[i].read_in + 1 != table->scans)
            process_close_file(table, &process->files[i]);
    }
    if (process->mark == 0 || process->mark != process->former_mark ||
        process->clock < process->busy_until)
        process->current = 0;
    else if (!table->roll.sees_everything)
        process->current &= PROCESS_WORK | PROCESS_IO;
    process->former_mark = process->mark;
    return process->current & PROCESS_WORK || read_stat(table, process, err);
}

static void begin_roll(void *context)
{
    struct process_table *table = context;

    for (size_t i = 0; i < table->count; i++) {
        table->processes[i].is_alive = false;
        table->processes[i].mark = 0;
    }
}

static struct process *add(struct process_table *table, uint32_t pid, struct error *err)
{
    if (table->count == PROCESS_TABLE_MAX_PROCESSES) {
        error_format(err, "more than the limit of %d processes", PROCESS_TABLE_MAX_PROCESSES);
        return NULL;
    }
    if (!ARRAY_RESERVE(table->processes, table->capacity, table->count + 1) ||
        !map_put(&table->by_pid, pid, (uint32_t)table->count)) {
        error_no_memory(err);
        return NULL;
    }
    table->processes[table->count] = (struct process){.pid = pid};
    return &table->processes[table->count++];
}

/* Pids mostly grow with age, which saves the search. */
static struct process *find(struct process_table *table, uint32_t pid)
{
    uint32_t index = table->likely_index;

    if ((index >= table->count || table->processes[index].pid != pid) &&
        !map_get(&table->by_pid, pid, &index))
        return NULL;
    table->likely_index = index + 1;
    return &table->processes[index];
}

static bool take_answer(void *context, uint32_t pid, uint64_t mark, struct error *err)
{
    struct process_table *table = context;
    struct process *process = find(table, pid);

    if (!process && !(process = add(table, pid, err)))
        return false;
    process->is_alive = true;
    process->mark += mark;
    process->clock = process_clock();
    return true;
}

static int compare_ages(const void *first, const void *second)
{
    const struct process *a = first;
    const struct process *b = second;

    if (a->stat.start_time != b->stat.start_time)
        return a->stat.start_time < b->stat.start_time ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

/* Newcomers are added last, where they mostly belong; and qsort allocates. */
static bool needs_sorting(const struct process_table *table)
{
    for (size_t i = 1; i < table->count; i++) {
        if (compare_ages(&table->processes[i - 1], &table->processes[i]) > 0)
            return true;
    }
    return false;
}

/* Drops the dead, and puts the rest in order. */
static void settle(struct process_table *table)
{
    size_t first_moved = table->count;
    size_t kept = 0;

    for (size_t i = 0; i < table->count; i++) {
        struct process *process = &table->processes[i];

        if (process->is_alive) {
            if (kept++ != i)
                table->processes[kept - 1] = *process;
            continue;
        }
        map_remove(&table->by_pid, process->pid);
        forget(table, process);
        if (first_moved > kept)
            first_moved = kept;
    }
    table->count = kept;
    if (needs_sorting(table)) {
        qsort(table->processes, table->count, sizeof *table->processes, compare_ages);
        first_moved = 0;
    }
    for (size_t i = first_moved; i < table->count; i++)
        map_put(&table->by_pid, table->processes[i].pid, (uint32_t)i);
}

bool process_table_scan(struct process_table *table, const char *proc_root, bool is_single,
                        struct error *err)
{
    const struct roll_listener listener = {begin_roll, take_answer, table};

    if (table->roll.root < 0 && !open_root(table, proc_root, is_single, err))
        return false;

    bool is_whole = process_roll_call(&table->roll, &listener, err);
    table->scans++;
    table->shortage = 0;
    for (size_t i = 0; is_whole && i < table->count; i++)
        is_whole = !table->processes[i].is_alive || update(table, &table->processes[i], err);
    settle(table);
    return is_whole;
}

void process_table_release(struct process_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        forget(table, &table->processes[i]);
    process_roll_close(&table->roll);
    free(table->processes);
    map_release(&table->by_pid);
    process_table_init(table);
}
