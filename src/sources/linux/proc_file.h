/* The kernel's text files under /proc and /sys, read again and again at the least cost.
 *
 * Whatever reads can block, and belongs in a source's read. Nothing else here does. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

enum { PROC_FILE_MAX_BYTES = 64 << 20 };

/* Where the two trees are, without a final slash. sysfs is looked for beside procfs: /host/proc
 * goes with /host/sys. A root whose name does not end in `proc` has none, and sys is NULL. */
struct proc_root {
    char *proc;
    char *sys;
};

bool proc_root_init(struct proc_root *root, const char *folder, struct error *err);
void proc_root_release(struct proc_root *root);

/* How the kernel hands a file out, which decides whether a short read is its end. */
enum proc_shape {
    PROC_ANY, /* only an empty read is: mountinfo, and diskstats, which goes by whole disks */
    PROC_SHORT_LINES, /* by the page, in whole lines of under 1 KiB: vmstat, net/dev */
    PROC_WHOLE,       /* all at once: stat, meminfo, net/snmp, and everything in sysfs */
};

/* A file that stays open between reads if it is the kernel's own. Any other, as in a recorded tree,
 * is opened for each read. Start one as `{.name = "net/dev", .shape = PROC_SHORT_LINES}`. */
struct proc_file {
    const char *name; /* borrowed */
    enum proc_shape shape;
    bool is_optional; /* for the caller: not every kernel has it */
    uint64_t clock;   /* proc_clock, just after the last read */
    bool is_missing;  /* the last read failed because this kernel has no such file */

    /* Private. */
    bool is_open;
    int descriptor;
    struct buffer content;
};

/* Reads all of it. The folder is root.proc or root.sys, and the same every time. The text is valid
 * until the next read, and ends with a whole line: one that was cut short is left off. */
bool proc_file_read(struct proc_file *file, const char *folder, struct text *text,
                    struct error *err);
/* For mountinfo, whose changes the kernel announces, each once. True for any file that is not open.
 */
bool proc_file_may_have_changed(const struct proc_file *file);
/* It can be read again afterwards. */
void proc_file_close(struct proc_file *file);

/* For a fact that is looked up seldom: opens a small file, and gives what fits of it in `storage`,
 * trimmed. Empty if it cannot be read, or if the folder is NULL. */
PRINTF_LIKE(4, 5)
struct text proc_peek(char *storage, size_t size, const char *folder, const char *format, ...);
/* Likewise for a file that holds one number that is not negative. */
PRINTF_LIKE(3, 4) bool proc_peek_u64(uint64_t *value, const char *folder, const char *format, ...);
PRINTF_LIKE(2, 3) bool proc_exists(const char *folder, const char *format, ...);

/* The clock of frames: ticks of 100 ns since boot, time asleep included. */
uint64_t proc_clock(void);
/* From the unit of times in /proc/stat and /proc/PID/stat to ticks of 100 ns. */
uint64_t proc_ticks_from_jiffies(uint64_t jiffies);

/* Takes up to `count` decimal numbers, set apart by blanks, from the start of rest. Stops before
 * anything else, a line end included, and returns how many it took. */
size_t proc_take_numbers(struct text *rest, uint64_t *numbers, size_t count);
/* Adds a path as it really is. The kernel writes a space in one as \040, and so on. */
void proc_add_unescaped(struct buffer *buffer, struct text path);
