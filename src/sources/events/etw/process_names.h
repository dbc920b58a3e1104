/* The names of processes by their pids, as events have told them. A name outlasts its process, for
 * the events that trail it. A zeroed struct has none. */
#pragma once
#include "base/map.h"
#include "base/text.h"

enum { PROCESS_NAMES_MAX = 32768 }; /* then the oldest give way */

struct process_names {
    size_t added; /* those that gave way too */

    /* Private. */
    struct process_name *all;
    size_t capacity;
    struct map by_pid;
};

void process_names_release(struct process_names *names);
/* Keeps the program's name as PerfMon shows it: without its folder and `.exe`. */
void process_names_set(struct process_names *names, uint32_t pid, struct text program);
/* Empty when unknown. Valid until the next is set. */
struct text process_names_get(const struct process_names *names, uint32_t pid);
