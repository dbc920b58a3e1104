/* What the sources that only read a few files of the proc root have in common. */
#pragma once
#include "sources/linux/proc_file.h"
#include "sources/source.h"

enum { PROC_SOURCE_MAX_FILES = 4 };

/* The first member of such a source. */
struct proc_source {
    struct proc_root root;
    struct proc_file files[PROC_SOURCE_MAX_FILES];
};

/* A source of `size` bytes with a copy of these files, and zeroes after that. */
void *proc_source_open(size_t size, const struct proc_file files[PROC_SOURCE_MAX_FILES],
                       const struct source_options *options, struct error *err);
void proc_source_close(void *source);

/* For a file without which the source has nothing to give. */
bool proc_source_read(struct proc_source *source, size_t file, struct text *text,
                      struct error *err);
/* For any other. The text is empty if the file cannot be read, and that is reported as a problem
 * unless it is optional and missing. */
struct text proc_source_read_part(struct proc_source *source, size_t file, struct reading *reading);

/* `net` shows the network of whoever looks. A root other than /proc is taken to be the host's, seen
 * from a container, so there its process 1 is asked. Call before each read of a file that was
 * declared as "1/net/NAME". */
void proc_source_choose_network(struct proc_source *source, size_t file);

/* The number on the line that begins with this key, as in meminfo and vmstat. */
bool proc_find_number(struct text text, const char *key, uint64_t *number);
/* Takes a number with two decimals, as in loadavg and uptime. */
bool proc_take_hundredths(struct text *rest, uint64_t *hundredths);
