#include "sources/linux/process_parts.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define UNIT_MAX_AGE (60 * SCHEMA_TICKS_PER_SECOND)

void process_close_file(struct process_table *table, struct kept_file *file)
{
    if (!file->is_open)
        return;
    close(file->descriptor);
    file->is_open = false;
    table->spare_files++;
}

static bool is_shortage(int code)
{
    return code == EMFILE || code == ENFILE || code == ENOMEM;
}

/* When descriptors are short, others need them more: all are given back, and half as many are kept
 * from then on. */
static int open_file(struct process_table *table, uint32_t pid, const char *name)
{
    int descriptor = process_open(table->roll.root, pid, name);

    table->was_refused |= descriptor < 0 && errno == EACCES;
    if (descriptor >= 0 || !is_shortage(errno) || table->shortage != 0)
        return descriptor;

    size_t spare_before = table->spare_files;
    for (size_t i = 0; i < table->count * PROCESS_FILES; i++)
        process_close_file(table, &table->processes[i / PROCESS_FILES].files[i % PROCESS_FILES]);
    if (table->spare_files > spare_before)
        table->spare_files = (table->spare_files - spare_before) / 2;
    descriptor = process_open(table->roll.root, pid, name);
    if (descriptor < 0 && is_shortage(errno))
        table->shortage = errno;
    return descriptor;
}

struct text process_read_file(struct process_table *table, struct process *process,
                              enum process_file which)
{
    static const char *const names[PROCESS_FILES] = {"stat", "statm", "status"};
    struct kept_file *file = &process->files[which];
    bool is_regular = file->read_in + 1 == table->scans;
    struct text text = {0};

    file->read_in = table->scans;
    if (file->is_open)
        text = process_read_open(file->descriptor, &table->storage);
    if (text.size > 0)
        return text;

    /* An open file stays with its process, and the pid may be another's by now. */
    process_close_file(table, file);
    int descriptor = open_file(table, process->pid, names[which]);
    if (descriptor < 0)
        return text;
    text = process_read_open(descriptor, &table->storage);
    if (is_regular && table->spare_files > 0) {
        table->spare_files--;
        file->descriptor = descriptor;
        file->is_open = true;
    } else {
        close(descriptor);
    }
    return text;
}

struct text process_read_once(struct process_table *table, uint32_t pid, const char *name)
{
    int descriptor = open_file(table, pid, name);

    if (descriptor < 0)
        return (struct text){0};
    struct text text = process_read_open(descriptor, &table->storage);
    close(descriptor);
    return text;
}

bool process_count_descriptors(struct process_table *table, uint32_t pid, uint64_t *count)
{
    if (table->roll.is_procfs && process_ask_descriptors(table->roll.root, pid, count))
        return true;

    struct numbered_entries entries = {.folder = open_file(table, pid, "fd")};
    uint32_t number;

    if (entries.folder < 0)
        return false;
    for (*count = 0; numbered_entries_next(&entries, &number);)
        ++*count;
    close(entries.folder);
    return entries.error == 0;
}

/* The rest of stat stays as it was at the process's clock. */
static bool read_standing(struct process_table *table, struct process *process)
{
    struct process_stat stat;
    struct text comm;

    if (!process_parse_stat(process_read_file(table, process, PROCESS_FILE_STAT), &stat, &comm) ||
        stat.start_time != process->stat.start_time)
        return false;
    process->stat.parent_pid = stat.parent_pid;
    process->stat.virtual_bytes = stat.virtual_bytes;
    process->stat.nice = stat.nice;
    return true;
}

static bool read_part(struct process_table *table, struct process *process, enum process_part part)
{
    if (part == PROCESS_STANDING)
        return read_standing(table, process);
    if (part == PROCESS_RESIDENT)
        return process_parse_statm(process_read_file(table, process, PROCESS_FILE_STATM),
                                   &process->resident);
    assert(part == PROCESS_STATUS);

    struct text text = process_read_file(table, process, PROCESS_FILE_STATUS);
    process_parse_status(text, process->sizes);
    return text.size > 0;
}

bool process_refresh(struct process_table *table, struct process *process, enum process_part part)
{
    if (!(process->current & part) && read_part(table, process, part))
        process->current |= part;
    return process->current & part;
}

bool process_check_reads(const struct process_table *table, struct error *err)
{
    return table->shortage == 0 ||
           error_errno(err, table->shortage, "cannot open the files of a process");
}

/* A process is put in its unit just after it is born, and is seldom moved later. So it is looked
 * at again each time that its age has doubled. */
void process_find_unit(struct process_table *table, struct process *process)
{
    if (process->clock < process->unit_valid_until)
        return;

    uint64_t age = process->clock - proc_ticks_from_jiffies(process->stat.start_time);
    struct text cgroup = process_read_once(table, process->pid, "cgroup");
    struct text unit = process_parse_unit(cgroup);

    process->unit_valid_until = process->clock + (age < UNIT_MAX_AGE ? age : UNIT_MAX_AGE);
    if (cgroup.size == 0 || text_equal(unit, text_from(process->unit)))
        return;
    free(process->unit);
    process->unit = unit.size > 0 ? text_duplicate(unit) : NULL;
}
