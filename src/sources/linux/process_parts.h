/* Reads what is wanted of a table's processes, during or after a scan. Texts lie in the table's
 * storage, and are empty for a process that has gone or is hidden. */
#pragma once
#include "sources/linux/process_table.h"

/* Any part but PROCESS_WORK and PROCESS_IO, unless it is current. False if it cannot be read. */
bool process_refresh(struct process_table *table, struct process *process, enum process_part part);
/* Brings process.unit up to date, if it is time to. */
void process_find_unit(struct process_table *table, struct process *process);
bool process_count_descriptors(struct process_table *table, uint32_t pid, uint64_t *count);

/* A file that may stay open, and any other. */
struct text process_read_file(struct process_table *table, struct process *process,
                              enum process_file which);
struct text process_read_once(struct process_table *table, uint32_t pid, const char *name);
void process_close_file(struct process_table *table, struct kept_file *file);

/* False if a read since the scan began has failed for a lack of ours, so that sums would be short.
 */
bool process_check_reads(const struct process_table *table, struct error *err);
