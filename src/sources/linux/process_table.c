#include "sources/linux/process_table.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/schema.h"
#include "sources/linux/proc_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <unistd.h>

#define UNIT_MAX_AGE (60 * SCHEMA_TICKS_PER_SECOND)

static bool open_root(struct process_table *table, const char *proc_root, struct error *err)
{
    struct statfs system;
    struct rlimit files;

    table->root = open(proc_root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (table->root < 0)
        return error_errno(err, errno, "cannot open %s", proc_root);
    table->is_procfs = fstatfs(table->root, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    if (table->is_procfs && getrlimit(RLIMIT_NOFILE, &files) == 0)
        table->spare_files = files.rlim_cur / 4 < PROCESS_TABLE_MAX_OPEN_FILES
                                 ? (size_t)files.rlim_cur / 4
                                 : PROCESS_TABLE_MAX_OPEN_FILES;
    return true;
}

static void close_stat(struct process_table *table, struct process *process)
{
    if (process->stat_file < 0)
        return;
    close(process->stat_file);
    process->stat_file = -1;
    table->spare_files++;
}

static void forget(struct process *process)
{
    free(process->name);
    free(process->unit);
    free(process->io);
    *process = (struct process){.pid = process->pid, .stat_file = process->stat_file};
}

/* The text is empty for a process that has gone or is hidden. False if the fault is ours. */
static bool read_stat(struct process_table *table, struct process *process, struct text *text)
{
    *text = (struct text){0};
    if (process->stat_file >= 0)
        *text = process_read_open(process->stat_file, &table->storage);
    if (text->size > 0)
        return true;

    /* An open file stays with its process, and the pid may be another's by now. */
    close_stat(table, process);
    int descriptor = process_open(table->root, process->pid, "stat");
    if (descriptor < 0)
        return errno != EMFILE && errno != ENFILE && errno != ENOMEM;
    *text = process_read_open(descriptor, &table->storage);
    if (table->spare_files > 0) {
        table->spare_files--;
        process->stat_file = descriptor;
    } else {
        close(descriptor);
    }
    return true;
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
        comm.size > 0 ? process_complete_name(table->root, process->pid, comm, &storage)
                      : TEXT_OF("unnamed"));
    process->comm_hash = comm_hash;
    process->unit_valid_until = 0;
    return process->name != NULL;
}

static bool update(struct process_table *table, struct process *process, struct error *err)
{
    struct process_stat stat;
    struct text text, comm;

    if (!read_stat(table, process, &text))
        return error_errno(err, errno, "cannot open the stat file of a process");
    if (!process_parse_stat(text, &stat, &comm) || stat.is_dead)
        return true;
    if (process->name && process->stat.start_time != stat.start_time)
        forget(process);
    if (!update_name(table, process, comm))
        return error_no_memory(err);
    process->stat = stat;
    process->clock = process_clock();
    process->is_alive = true;
    return true;
}

static void discard(struct process_table *table, struct process *process)
{
    close_stat(table, process);
    forget(process);
}

static bool add(struct process_table *table, struct process process, struct error *err)
{
    if (table->count == PROCESS_TABLE_MAX_PROCESSES)
        return error_set(err, "more than the limit of %d processes", PROCESS_TABLE_MAX_PROCESSES);
    if (!ARRAY_RESERVE(table->processes, table->capacity, table->count + 1) ||
        !map_put(&table->by_pid, process.pid, (uint32_t)table->count))
        return error_no_memory(err);
    table->processes[table->count++] = process;
    return true;
}

static bool visit(struct process_table *table, uint32_t pid, struct error *err)
{
    struct process process = {.pid = pid, .stat_file = -1};
    uint32_t index;

    if (map_get(&table->by_pid, pid, &index))
        return update(table, &table->processes[index], err);

    bool is_fine = update(table, &process, err) && (!process.is_alive || add(table, process, err));
    if (!is_fine || !process.is_alive)
        discard(table, &process);
    return is_fine;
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
            table->processes[kept++] = *process;
            continue;
        }
        map_remove(&table->by_pid, process->pid);
        discard(table, process);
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

bool process_table_scan(struct process_table *table, const char *proc_root, struct error *err)
{
    if (table->root < 0 && !open_root(table, proc_root, err))
        return false;

    struct numbered_entries entries = {.folder = table->root};
    lseek(table->root, 0, SEEK_SET);
    for (size_t i = 0; i < table->count; i++)
        table->processes[i].is_alive = false;
    for (uint32_t pid; numbered_entries_next(&entries, &pid);) {
        if (!visit(table, pid, err))
            return false;
    }
    if (entries.error != 0)
        return error_errno(err, entries.error, "cannot list %s", proc_root);
    settle(table);
    return true;
}

/* A process is put in its unit just after it is born, and is seldom moved later. So it is looked
 * at again each time that its age has doubled. */
void process_table_find_unit(struct process_table *table, struct process *process)
{
    if (process->clock < process->unit_valid_until)
        return;

    uint64_t age = process->clock - proc_ticks_from_jiffies(process->stat.start_time);
    struct text cgroup = process_read(table->root, process->pid, "cgroup", &table->storage);
    struct text unit = process_parse_unit(cgroup);

    process->unit_valid_until = process->clock + (age < UNIT_MAX_AGE ? age : UNIT_MAX_AGE);
    if (cgroup.size == 0 || text_equal(unit, text_from(process->unit)))
        return;
    free(process->unit);
    process->unit = unit.size > 0 ? text_duplicate(unit) : NULL;
}

void process_table_release(struct process_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        discard(table, &table->processes[i]);
    if (table->root >= 0)
        close(table->root);
    free(table->processes);
    map_release(&table->by_pid);
    *table = (struct process_table){.root = -1};
}
