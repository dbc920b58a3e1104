#include "sources/linux/process_io.h"

#include "sources/linux/proc_source.h"
#include "sources/linux/process_parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sample {
    uint64_t fields[PROCESS_IO_FIELDS];
    bool is_present;
};

struct process_io {
    uint64_t totals[PROCESS_IO_FIELDS];

    /* As last read. */
    struct sample whole;
    struct sample thread;
    uint64_t child_faults; /* from before the two */
};

static struct sample read_sample(struct process_table *table, uint32_t pid, const char *name)
{
    static const char *const keys[PROCESS_IO_FIELDS] = {"rchar", "wchar",      "syscr",
                                                        "syscw", "read_bytes", "write_bytes"};
    struct text text = process_read_once(table, pid, name);
    struct sample sample = {.is_present = true};

    for (size_t i = 0; i < PROCESS_IO_FIELDS; i++)
        sample.is_present &= proc_find_number(text, keys[i], &sample.fields[i]);
    return sample;
}

static struct sample read_only_thread(struct process_table *table, const struct process *process)
{
    char name[32];

    if (process->stat.threads != 1)
        return (struct sample){0};
    snprintf(name, sizeof name, "task/%" PRIu32 "/io", process->pid);
    return read_sample(table, process->pid, name);
}

/* It may have done so since the scan, so stat is read again. */
static bool has_reaped(struct process_table *table, const struct process *process)
{
    struct process_stat stat;
    struct text name;

    return !process_parse_stat(process_read_once(table, process->pid, "stat"), &stat, &name) ||
           stat.child_faults != process->io->child_faults;
}

static bool add_step(struct process_io *io, const struct sample *from, const struct sample *to)
{
    if (!from->is_present || !to->is_present)
        return false;
    for (size_t i = 0; i < PROCESS_IO_FIELDS; i++) {
        if (to->fields[i] > from->fields[i])
            io->totals[i] += to->fields[i] - from->fields[i];
    }
    return true;
}

const uint64_t *process_io_read(struct process_table *table, struct process *process)
{
    if (process->current & PROCESS_IO)
        return process->io->totals;

    struct sample whole = read_sample(table, process->pid, "io");
    if (!whole.is_present || (!process->io && !(process->io = calloc(1, sizeof *process->io))))
        return NULL;

    struct process_io *io = process->io;
    bool is_first = !io->whole.is_present;
    bool is_known = true;

    /* Many processes that run do no I/O, and cost no more than this. */
    if (is_first || memcmp(whole.fields, io->whole.fields, sizeof whole.fields) != 0) {
        bool is_mixed = !is_first && has_reaped(table, process);
        struct sample thread = is_mixed || process->stat.child_faults > 0
                                   ? read_only_thread(table, process)
                                   : (struct sample){0};

        io->whole.is_present = true;
        is_known = is_mixed ? add_step(io, &io->thread, &thread) : add_step(io, &io->whole, &whole);
        io->whole = whole;
        io->thread = thread;
    }
    io->child_faults = process->stat.child_faults;
    process->current |= PROCESS_IO;
    process->clock = process_clock(); /* with many processes, the scan was a while ago */
    return is_known ? io->totals : NULL;
}
