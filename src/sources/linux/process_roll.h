/* Calls the roll of a proc root's processes, and tells as cheaply as it can which have changed.
 *
 * Most processes sleep through most rounds, and reading a file of each is nearly all that they
 * cost. So each gets a mark, and its files are read again only when that changes. The figures
 * themselves always come from the files. */
#pragma once
#include "base/error.h"

#include <stdint.h>

/* With fewer, the iterator would save a millisecond or two a round. */
enum { PROCESS_ROLL_MANY = 256 };

/* Start as `{.root = -1, .iterator = -1}`. */
struct process_roll {
    int root; /* the proc root */
    bool is_procfs;
    /* Of the last call. If true, a process with the same mark has the same files. If false, it has
     * only not run: others may still have changed its memory, its parent or its priority. */
    bool sees_everything;

    /* Private. */
    bool has_our_pids;
    bool may_load;
    int iterator;
};

/* is_single: there will be one call only, so nothing is worth setting up. */
bool process_roll_open(struct process_roll *roll, const char *proc_root, bool is_single,
                       struct error *err);
void process_roll_close(struct process_roll *roll);

struct roll_listener {
    /* Forget the answers so far. */
    void (*begin)(void *context);
    /* A process may answer several times, and its mark is the sum. A mark of 0 tells nothing. */
    bool (*answer)(void *context, uint32_t pid, uint64_t mark, struct error *err);
    void *context;
};

bool process_roll_call(struct process_roll *roll, const struct roll_listener *listener,
                       struct error *err);
