/* Runs one source over a scratch copy of a recorded tree, which a test can change between reads.
 * Anything unexpected fails the test. */
#pragma once
#include "sources/source.h"
#include "support/unit.h"

struct rig;

/* The tree is a folder of tests/fixtures that holds proc/ and perhaps sys/, or NULL to start with
 * an empty proc/. Every counter is selected. With a NULL class there is only the tree. */
struct rig *rig_open(const struct source_class *class, const char *tree);
void rig_close(struct rig *rig);
/* Selects this path and nothing else. */
void rig_select(struct rig *rig, const char *path);

/* The scratch tree's proc/. */
const char *rig_proc_root(const struct rig *rig);
/* Names are such as "proc/stat". Writing makes the folders, and a new file each time. */
void rig_write(struct rig *rig, const char *name, const char *content);
void rig_remove(struct rig *rig, const char *name);

/* Reads, and expects neither a failure nor a problem. */
void rig_read(struct rig *rig);
/* Reads, and returns the failure or the first "subject: cause" of a problem; "" for neither. */
const char *rig_try_read(struct rig *rig);

/* Of the last read. Paths have no wildcards, and name an object and a counter that exist. */

/* The object's instances, set apart by spaces. */
const char *rig_instances(struct rig *rig, const char *object);
struct instance rig_instance(struct rig *rig, const char *path);
struct cell rig_cell(struct rig *rig, const char *path);
/* The raw value of a cell that must be present. */
uint64_t rig_raw(struct rig *rig, const char *path);
/* Cooked, with the read before where the type takes two; NAN for a gap. */
double rig_value(struct rig *rig, const char *path);
