/* System: the scheduler, and what there is one of in a machine. */
#include "sources/linux/census.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/sources.h"

enum {
    /* From stat. */
    CONTEXT_SWITCHES,
    QUEUE_LENGTH,
    RUNNABLE,
    BLOCKED,
    FORKS,
    PROCESSORS,
    /* From loadavg. */
    LOAD_1,
    LOAD_5,
    LOAD_15,
    THREADS,
    /* Each from a place of its own. */
    PROCESSES,
    UP_TIME,
    OPEN_FILES,
};

static const struct counter_def counters[] = {
    [CONTEXT_SWITCHES] = {"Context Switches/sec", COUNTER_RATE,
                          "Switches between threads, on all processors (/proc/stat)."},
    [QUEUE_LENGTH] = {"Processor Queue Length", COUNTER_VALUE,
                      "Threads waiting for a processor: the runnable ones, less one for each "
                      "processor (/proc/stat)."},
    [RUNNABLE] = {"Runnable Threads", COUNTER_VALUE,
                  "Threads running or ready to, tacho's own included (procs_running in "
                  "/proc/stat). Linux only."},
    [BLOCKED] = {"Blocked Threads", COUNTER_VALUE,
                 "Threads waiting for a disk (procs_blocked in /proc/stat). Linux only."},
    [FORKS] = {"Forks/sec", COUNTER_RATE,
               "Processes and threads started (/proc/stat). Linux only."},
    [PROCESSORS] = {"Processors", COUNTER_VALUE,
                    "Logical processors online (/proc/stat). Linux only."},
    [LOAD_1] = {"Load Average 1 min", COUNTER_REAL,
                "Threads runnable or in uninterruptible sleep, over 1 minute (/proc/loadavg). "
                "Linux only."},
    [LOAD_5] = {"Load Average 5 min", COUNTER_REAL,
                "The load average over 5 minutes (/proc/loadavg). Linux only."},
    [LOAD_15] = {"Load Average 15 min", COUNTER_REAL,
                 "The load average over 15 minutes (/proc/loadavg). Linux only."},
    [THREADS] = {"Threads", COUNTER_VALUE,
                 "Threads that exist now, the kernel's included (/proc/loadavg)."},
    [PROCESSES] = {"Processes", COUNTER_VALUE,
                   "Processes that exist now (the numbered folders of /proc)."},
    [UP_TIME] = {"System Up Time", COUNTER_ELAPSED,
                 "Time since boot, sleep included (/proc/uptime)."},
    [OPEN_FILES] = {"Open Files", COUNTER_VALUE,
                    "Open file descriptions of all processes (/proc/sys/fs/file-nr). Linux only."},
};

static const struct schema schema = {"System", "The machine as a whole.", false, counters,
                                     COUNT_OF(counters)};

enum { STAT_FILE, LOADAVG_FILE, UPTIME_FILE, FILE_NR_FILE };

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {
    [STAT_FILE] = {"stat", PROC_WHOLE},
    [LOADAVG_FILE] = {"loadavg", PROC_WHOLE},
    [UPTIME_FILE] = {"uptime", PROC_WHOLE},
    [FILE_NR_FILE] = {"sys/fs/file-nr", PROC_WHOLE, .is_optional = true},
};

struct system {
    struct proc_source proc;
    struct census census;
};

static void fill_stat(struct text stat, struct frame *frame)
{
    uint64_t processors = 0;
    uint64_t number;
    struct text line;

    while (text_next_part(&stat, '\n', &line) && text_strip_prefix(&line, "cpu"))
        processors += !text_strip_prefix(&line, " ");
    if (processors > 0)
        frame_set(frame, 0, PROCESSORS, processors);
    if (proc_find_number(stat, "ctxt", &number))
        frame_set(frame, 0, CONTEXT_SWITCHES, number);
    if (proc_find_number(stat, "processes", &number))
        frame_set(frame, 0, FORKS, number);
    if (proc_find_number(stat, "procs_blocked", &number))
        frame_set(frame, 0, BLOCKED, number);
    if (!proc_find_number(stat, "procs_running", &number))
        return;
    frame_set(frame, 0, RUNNABLE, number);
    if (processors > 0)
        frame_set(frame, 0, QUEUE_LENGTH, number > processors ? number - processors : 0);
}

/* 0.55 0.25 0.09 3/146 8829 */
static void fill_loadavg(struct text loadavg, struct frame *frame)
{
    struct text runnable;
    uint64_t number;

    for (size_t i = LOAD_1; i <= LOAD_15 && proc_take_hundredths(&loadavg, &number); i++)
        frame_set_real(frame, 0, i, (double)number / 100);
    if (text_next_part(&loadavg, '/', &runnable) && proc_take_numbers(&loadavg, &number, 1))
        frame_set(frame, 0, THREADS, number);
}

static void fill_uptime(struct text uptime, struct frame *frame)
{
    uint64_t hundredths;

    if (proc_take_hundredths(&uptime, &hundredths))
        frame_set_pair(frame, 0, UP_TIME, 0, hundredths * (SCHEMA_TICKS_PER_SECOND / 100));
}

static void fill_file_nr(struct text file_nr, struct frame *frame)
{
    uint64_t number;

    if (proc_take_numbers(&file_nr, &number, 1))
        frame_set(frame, 0, OPEN_FILES, number);
}

static void fill_processes(struct system *self, struct reading *reading, struct frame *frame)
{
    struct error err;
    uint64_t count;

    if (!census_take(&self->census, self->proc.root.proc, proc_clock(), &count, &err))
        reading_problem(reading, &err, "System\\Processes");
    else if (count > 0)
        frame_set(frame, 0, PROCESSES, count);
}

static bool system_read(void *source, struct reading *reading, struct error *err)
{
    static const struct {
        size_t first_counter;
        size_t last_counter;
        void (*fill)(struct text text, struct frame *frame);
    } parts[] = {
        [STAT_FILE] = {CONTEXT_SWITCHES, PROCESSORS, fill_stat},
        [LOADAVG_FILE] = {LOAD_1, THREADS, fill_loadavg},
        [UPTIME_FILE] = {UP_TIME, UP_TIME, fill_uptime},
        [FILE_NR_FILE] = {OPEN_FILES, OPEN_FILES, fill_file_nr},
    };
    struct system *self = source;
    struct frame *frame = reading_frame(reading, &schema);

    for (size_t i = 0; frame && i < COUNT_OF(parts); i++) {
        if (!reading_wants_any(reading, frame, parts[i].first_counter, parts[i].last_counter))
            continue;
        struct text text = proc_source_read_part(&self->proc, i, reading);
        frame->clock = self->proc.files[i].clock;
        parts[i].fill(text, frame);
    }
    if (frame && reading_wants(reading, frame, PROCESSES))
        fill_processes(self, reading, frame);
    (void)err;
    return true;
}

static void *system_open(const struct source_options *options, struct error *err)
{
    return proc_source_open(sizeof(struct system), files, options, err);
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class system_source = {"system", schemas, system_open, system_read,
                                           proc_source_close};
