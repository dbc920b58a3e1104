/* The I/O that a process has done itself.
 *
 * When a process reaps a child, the kernel adds all of the child's I/O to its io file: a false
 * spike, and one that was counted before. So the totals here are carried forward step by step, and
 * a step in which a child was reaped is taken from the file of the process's only thread. */
#pragma once
#include "sources/linux/process_table.h"

enum process_io_field {
    PROCESS_IO_READ_BYTES,
    PROCESS_IO_WRITE_BYTES,
    PROCESS_IO_READS,
    PROCESS_IO_WRITES,
    PROCESS_IO_DISK_READ_BYTES,
    PROCESS_IO_DISK_WRITE_BYTES,
    PROCESS_IO_FIELDS,
};

/* Call it after a scan. Gives the running totals, by field, valid until the next scan. NULL if the
 * file cannot be read, or if this step cannot be told from a child's. */
const uint64_t *process_io_read(struct process_table *table, struct process *process);
