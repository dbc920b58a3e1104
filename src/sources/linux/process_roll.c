#include "sources/linux/process_roll.h"

#include "sources/linux/proc_file.h"
#include "sources/linux/process_files.h"
#include "sources/linux/process_iterator.h"
#include "sources/linux/process_iterator_layout.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

/* NSpid lists our number in the root's namespace and in each below it, down to our own. */
static bool has_our_pids(const char *proc_root)
{
    struct process_storage storage;
    struct text rest = proc_peek(storage.bytes, sizeof storage.bytes, proc_root, "self/status");
    uint64_t pids[2];

    for (struct text line; text_next_part(&rest, '\n', &line);) {
        if (text_strip_prefix(&line, "NSpid:"))
            return proc_take_numbers(&line, pids, COUNT_OF(pids)) == 1;
    }
    return false;
}

bool process_roll_open(struct process_roll *roll, const char *proc_root, bool is_single,
                       struct error *err)
{
    struct statfs system;

    roll->root = open(proc_root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (roll->root < 0)
        return error_errno(err, errno, "cannot open %s", proc_root);
    roll->is_procfs = fstatfs(roll->root, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    roll->has_our_pids = roll->is_procfs && has_our_pids(proc_root);
    roll->may_load = roll->has_our_pids && !is_single;
    return true;
}

void process_roll_close(struct process_roll *roll)
{
    if (roll->root >= 0)
        close(roll->root);
    if (roll->iterator >= 0)
        close(roll->iterator);
    *roll = (struct process_roll){.root = -1, .iterator = -1};
}

/* The nanoseconds that it has run, which anyone may ask. */
static uint64_t read_processor_clock(uint32_t pid)
{
    enum { CPUCLOCK_SCHED = 2 };
    /* What clock_getcpuclockid gives, without its system call to see that the process is there. */
    clockid_t clock = (clockid_t)(~pid << 3 | CPUCLOCK_SCHED);
    struct timespec time;

    if (clock_gettime(clock, &time) != 0)
        return 0;
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static bool list_folder(const struct process_roll *roll, const struct roll_listener *listener,
                        size_t *count, struct error *err)
{
    struct numbered_entries entries = {.folder = roll->root};

    listener->begin(listener->context);
    lseek(roll->root, 0, SEEK_SET);
    for (uint32_t pid; numbered_entries_next(&entries, &pid); ++*count) {
        uint64_t mark = roll->has_our_pids ? read_processor_clock(pid) : 0;

        if (!listener->answer(listener->context, pid, mark, err))
            return false;
    }
    return entries.error == 0 || error_errno(err, entries.error, "cannot list the processes");
}

/* The kernel writes whole records, and the buffer holds a whole number of them. */
static bool read_walk(int walk, const struct roll_listener *listener)
{
    struct thread_mark threads[1024];
    struct error err;
    ssize_t size;

    listener->begin(listener->context);
    while ((size = read(walk, threads, sizeof threads)) > 0) {
        for (size_t i = 0; i < (size_t)size / sizeof *threads; i++) {
            if (!listener->answer(listener->context, (uint32_t)threads[i].pid, threads[i].mark,
                                  &err))
                return false;
        }
    }
    return size == 0;
}

/* Says nothing of a failure: the folder is listed instead, and that may fail in its own words. */
static bool walk_threads(const struct process_roll *roll, const struct roll_listener *listener)
{
    int walk = roll->iterator >= 0 ? process_iterator_start(roll->iterator) : -1;

    if (walk < 0)
        return false;

    bool is_whole = read_walk(walk, listener);
    close(walk);
    return is_whole;
}

bool process_roll_call(struct process_roll *roll, const struct roll_listener *listener,
                       struct error *err)
{
    size_t count = 0;

    if ((roll->sees_everything = walk_threads(roll, listener)))
        return true;
    if (!list_folder(roll, listener, &count, err))
        return false;
    if (count < PROCESS_ROLL_MANY || !roll->may_load)
        return true;
    /* The two kinds of mark differ, so changing now saves reading every file twice. */
    roll->may_load = false;
    roll->iterator = process_iterator_load();
    roll->sees_everything = walk_threads(roll, listener);
    return roll->sees_everything || list_folder(roll, listener, &count, err);
}
