/* Process: what each process uses, from the files under /proc/PID. */
#include "base/hash.h"
#include "base/number.h"
#include "model/total.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/process_io.h"
#include "sources/linux/sources.h"

#include <unistd.h>

/* In groups, by the file that they come from. */
enum {
    PROCESSOR_TIME,
    USER_TIME,
    PRIVILEGED_TIME,
    VIRTUAL_BYTES,
    PAGE_FAULTS,
    MAJOR_FAULTS,
    THREAD_COUNT,
    NICE,
    ELAPSED_TIME,
    ID_PROCESS,
    CREATING_PROCESS_ID,

    WORKING_SET,

    VIRTUAL_BYTES_PEAK,
    WORKING_SET_PEAK,
    WORKING_SET_PRIVATE,
    PRIVATE_BYTES,
    PAGE_FILE_BYTES,
    SWAP_BYTES,

    HANDLE_COUNT,

    READ_OPERATIONS,
    WRITE_OPERATIONS,
    DATA_OPERATIONS,
    READ_BYTES,
    WRITE_BYTES,
    DATA_BYTES,
    DISK_READ_BYTES,
    DISK_WRITE_BYTES,

    COUNTER_COUNT,
};

/* clang-format off */
static const struct counter_def counters[COUNTER_COUNT] = {
    [PROCESSOR_TIME] = {"% Processor Time", COUNTER_BUSY,
        "Time that its threads ran; 100 is one whole processor (/proc/PID/stat utime + stime)."},
    [USER_TIME] = {"% User Time", COUNTER_BUSY,
        "Time that its threads ran in user mode (/proc/PID/stat utime)."},
    [PRIVILEGED_TIME] = {"% Privileged Time", COUNTER_BUSY,
        "Time that its threads ran in the kernel (/proc/PID/stat stime)."},
    [VIRTUAL_BYTES] = {"Virtual Bytes", COUNTER_VALUE,
        "Address space in use (/proc/PID/stat vsize).", UNIT_BYTES},
    [PAGE_FAULTS] = {"Page Faults/sec", COUNTER_RATE,
        "Page faults, soft and hard (/proc/PID/stat minflt + majflt)."},
    [MAJOR_FAULTS] = {"Major Page Faults/sec", COUNTER_RATE,
        "Page faults that had to wait for storage (/proc/PID/stat majflt). Linux only."},
    [THREAD_COUNT] = {"Thread Count", COUNTER_VALUE, "Its threads (/proc/PID/stat num_threads)."},
    [NICE] = {"Nice", COUNTER_VALUE,
        "From -20, the most favoured, to 19 (/proc/PID/stat nice). Linux only.",
        .total = TOTAL_NONE},
    [ELAPSED_TIME] = {"Elapsed Time", COUNTER_ELAPSED,
        "Time since it started (/proc/PID/stat starttime).", .total = TOTAL_NONE},
    [ID_PROCESS] = {"ID Process", COUNTER_VALUE, "Its pid (/proc/PID).", .total = TOTAL_NONE},
    [CREATING_PROCESS_ID] = {"Creating Process ID", COUNTER_VALUE,
        "Its parent's pid, which changes if it is orphaned (/proc/PID/stat ppid).",
        .total = TOTAL_NONE},

    [WORKING_SET] = {"Working Set", COUNTER_VALUE,
        "Its pages in memory, shared ones included (/proc/PID/statm resident).", UNIT_BYTES},

    [VIRTUAL_BYTES_PEAK] = {"Virtual Bytes Peak", COUNTER_VALUE,
        "The most address space that it has used (/proc/PID/status VmPeak).", UNIT_BYTES},
    [WORKING_SET_PEAK] = {"Working Set Peak", COUNTER_VALUE,
        "Its largest Working Set (/proc/PID/status VmHWM).", UNIT_BYTES},
    [WORKING_SET_PRIVATE] = {"Working Set - Private", COUNTER_VALUE,
        "Its pages in memory that are neither a file's nor shared memory (/proc/PID/status "
        "RssAnon).", UNIT_BYTES},
    [PRIVATE_BYTES] = {"Private Bytes", COUNTER_VALUE,
        "Private memory that it has allocated, touched or not (/proc/PID/status VmData + VmStk).",
        UNIT_BYTES},
    [PAGE_FILE_BYTES] = {"Page File Bytes", COUNTER_VALUE,
        "Memory that only swap could back: as on Windows, the same as Private Bytes "
        "(/proc/PID/status). Swap Bytes is what lies there.", UNIT_BYTES},
    [SWAP_BYTES] = {"Swap Bytes", COUNTER_VALUE,
        "Private memory that is swapped out (/proc/PID/status VmSwap). Linux only.", UNIT_BYTES},

    [HANDLE_COUNT] = {"Handle Count", COUNTER_VALUE, "Open file descriptors (/proc/PID/fd)."},

    [READ_OPERATIONS] = {"IO Read Operations/sec", COUNTER_RATE,
        "Calls of read and its kin, but not of recv (/proc/PID/io syscr)."},
    [WRITE_OPERATIONS] = {"IO Write Operations/sec", COUNTER_RATE,
        "Calls of write and its kin, but not of send (/proc/PID/io syscw)."},
    [DATA_OPERATIONS] = {"IO Data Operations/sec", COUNTER_RATE,
        "Read and write operations together (/proc/PID/io syscr + syscw)."},
    [READ_BYTES] = {"IO Read Bytes/sec", COUNTER_RATE,
        "Bytes read from files, pipes and devices, cached or not (/proc/PID/io rchar).",
        UNIT_BYTES},
    [WRITE_BYTES] = {"IO Write Bytes/sec", COUNTER_RATE,
        "Bytes written to files, pipes and devices (/proc/PID/io wchar).", UNIT_BYTES},
    [DATA_BYTES] = {"IO Data Bytes/sec", COUNTER_RATE,
        "Bytes read and written (/proc/PID/io rchar + wchar).", UNIT_BYTES},
    [DISK_READ_BYTES] = {"Disk Read Bytes/sec", COUNTER_RATE,
        "Bytes that had to be fetched from storage (/proc/PID/io read_bytes). Linux only.",
        UNIT_BYTES},
    [DISK_WRITE_BYTES] = {"Disk Write Bytes/sec", COUNTER_RATE,
        "Bytes bound for storage, counted when they are dirtied (/proc/PID/io write_bytes). "
        "Linux only.", UNIT_BYTES},
};
/* clang-format on */

static const struct schema schema = {
    "Process", "Running processes. Those of the same name are numbered, oldest first.",
    .has_instances = true, counters, COUNTER_COUNT};

struct processes {
    struct proc_source base;
    struct process_table table;
    struct total *total;
    uint64_t totalled_at[COUNTER_COUNT]; /* in jiffies; when `_Total` last had each counter */
};

/* One process, and where its cells go. */
struct target {
    struct process_table *table;
    struct process *process;
    struct frame *frame;
    size_t row;
};

static void set(const struct target *to, size_t counter, uint64_t value)
{
    frame_set_pair(to->frame, to->row, counter, value, to->process->clock);
}

static struct text read_file(const struct target *to, const char *name)
{
    return process_read(to->table->root, to->process->pid, name, &to->table->storage);
}

static void fill_from_stat(const struct target *to)
{
    const struct process_stat *stat = &to->process->stat;

    set(to, PROCESSOR_TIME, proc_ticks_from_jiffies(stat->user_time + stat->system_time));
    set(to, USER_TIME, proc_ticks_from_jiffies(stat->user_time));
    set(to, PRIVILEGED_TIME, proc_ticks_from_jiffies(stat->system_time));
    set(to, VIRTUAL_BYTES, stat->virtual_bytes);
    set(to, PAGE_FAULTS, stat->minor_faults + stat->major_faults);
    set(to, MAJOR_FAULTS, stat->major_faults);
    set(to, THREAD_COUNT, stat->threads);
    set(to, NICE, (uint64_t)stat->nice);
    set(to, ID_PROCESS, to->process->pid);
    set(to, CREATING_PROCESS_ID, stat->parent_pid);
    frame_set(to->frame, to->row, ELAPSED_TIME, proc_ticks_from_jiffies(stat->start_time));
}

/* stat has this figure too, but without what each processor has yet to hand in. */
static void fill_from_statm(const struct target *to)
{
    enum { SIZE, RESIDENT, FIELDS };
    struct text text = read_file(to, "statm");
    uint64_t pages[FIELDS];

    if (proc_take_numbers(&text, pages, FIELDS) == FIELDS)
        set(to, WORKING_SET, pages[RESIDENT] * (uint64_t)getpagesize());
}

/* A kernel thread has none of these lines, and a kernel before 4.5 has no RssAnon. */
static void fill_from_status(const struct target *to)
{
    static const struct {
        size_t counter;
        const char *key;
    } lines[] = {{VIRTUAL_BYTES_PEAK, "VmPeak"},
                 {WORKING_SET_PEAK, "VmHWM"},
                 {WORKING_SET_PRIVATE, "RssAnon"},
                 {SWAP_BYTES, "VmSwap"}};
    struct text text = read_file(to, "status");
    uint64_t size_kb, stack_kb;

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (proc_find_number(text, lines[i].key, &size_kb))
            set(to, lines[i].counter, size_kb * 1024);
    }
    if (proc_find_number(text, "VmData", &size_kb) && proc_find_number(text, "VmStk", &stack_kb)) {
        set(to, PRIVATE_BYTES, (size_kb + stack_kb) * 1024);
        set(to, PAGE_FILE_BYTES, (size_kb + stack_kb) * 1024);
    }
}

static void fill_from_descriptors(const struct target *to)
{
    uint64_t count;

    if (process_count_descriptors(to->table->root, to->table->is_procfs, to->process->pid, &count))
        set(to, HANDLE_COUNT, count);
}

static void fill_from_io(const struct target *to)
{
    const uint64_t *io = process_io_read(to->table, to->process);

    if (!io)
        return;
    to->process->clock = process_clock(); /* with many processes, the scan was a while ago */
    set(to, READ_OPERATIONS, io[PROCESS_IO_READS]);
    set(to, WRITE_OPERATIONS, io[PROCESS_IO_WRITES]);
    set(to, DATA_OPERATIONS, io[PROCESS_IO_READS] + io[PROCESS_IO_WRITES]);
    set(to, READ_BYTES, io[PROCESS_IO_READ_BYTES]);
    set(to, WRITE_BYTES, io[PROCESS_IO_WRITE_BYTES]);
    set(to, DATA_BYTES, io[PROCESS_IO_READ_BYTES] + io[PROCESS_IO_WRITE_BYTES]);
    set(to, DISK_READ_BYTES, io[PROCESS_IO_DISK_READ_BYTES]);
    set(to, DISK_WRITE_BYTES, io[PROCESS_IO_DISK_WRITE_BYTES]);
}

static const struct group {
    size_t first, last;
    void (*fill)(const struct target *to);
} groups[] = {
    {PROCESSOR_TIME, CREATING_PROCESS_ID, fill_from_stat},
    {WORKING_SET, WORKING_SET, fill_from_statm},
    {VIRTUAL_BYTES_PEAK, SWAP_BYTES, fill_from_status},
    {HANDLE_COUNT, HANDLE_COUNT, fill_from_descriptors},
    {READ_OPERATIONS, DISK_WRITE_BYTES, fill_from_io},
};

/* A bit for each group that has a wanted counter. */
static unsigned groups_of(const bool *wanted)
{
    unsigned set = 0;

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (size_t counter = groups[i].first; counter <= groups[i].last; counter++)
            set |= (unsigned)wanted[counter] << i;
    }
    return set;
}

static void add_labels(const struct target *to)
{
    char digits[32];
    struct buffer pid = {.data = digits, .capacity = sizeof digits, .limit = sizeof digits};

    number_add_u64(&pid, to->process->pid);
    frame_add_label(to->frame, to->row, "pid", buffer_text(&pid));
    frame_add_label(to->frame, to->row, "unit", text_from(to->process->unit));
}

/* Every process gets a row, wanted or not, because its number depends on the others. */
static size_t add_process(struct target to, struct reading *reading, unsigned for_total)
{
    struct process *process = to.process;
    struct instance_key key = {.name = text_from(process->name),
                               .identity = hash_pair(process->pid, process->stat.start_time)};

    if ((to.row = frame_add_row(to.frame, key)) == FRAME_NO_ROW)
        return FRAME_NO_ROW;

    struct text name = frame_instance(to.frame, to.row).name;
    unsigned for_itself = groups_of(reading_wants_of(reading, to.frame, name));
    if (for_itself)
        process_table_find_unit(to.table, process);
    add_labels(&to);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if ((for_itself | for_total) >> i & 1)
            groups[i].fill(&to);
    }
    return to.row;
}

/* Notes that `_Total` gets these counters now. Returns the time from which a process is news to
 * it: that of the counter that has gone longest without, as they may have different intervals. */
static uint64_t begin_total(struct processes *self, const bool *wanted, uint64_t now)
{
    uint64_t since = UINT64_MAX;

    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if (!wanted[i])
            continue;
        if (self->totalled_at[i] != 0 && self->totalled_at[i] < since)
            since = self->totalled_at[i];
        self->totalled_at[i] = now;
    }
    total_begin(self->total);
    return since;
}

/* The clock that start times are on. A recorded tree has its own. */
static uint64_t time_since_boot(const struct processes *self)
{
    char storage[64];
    uint64_t hundredths;

    if (self->table.is_procfs)
        return proc_clock();
    struct text uptime = proc_peek(storage, sizeof storage, self->base.root.proc, "uptime");
    return proc_take_hundredths(&uptime, &hundredths) ? hundredths * (SCHEMA_TICKS_PER_SECOND / 100)
                                                      : proc_clock();
}

static bool processes_read(void *source, struct reading *reading, struct error *err)
{
    struct processes *self = source;
    struct process_table *table = &self->table;
    struct frame *frame = reading_frame(reading, &schema);
    uint64_t now = proc_clock() / proc_ticks_from_jiffies(1);

    if (!frame)
        return true;
    if (!process_table_scan(table, self->base.root.proc, err))
        return false;
    frame->clock = time_since_boot(self);

    const bool *wanted = reading_wants_of(reading, frame, TEXT_OF("_Total"));
    unsigned for_total = groups_of(wanted);
    uint64_t newborn_from = begin_total(self, wanted, now);
    for (size_t i = 0; i < table->count; i++) {
        struct process *process = &table->processes[i];
        size_t row = add_process((struct target){table, process, frame}, reading, for_total);

        if (for_total)
            total_take(self->total, frame, row, process->stat.start_time >= newborn_from);
    }
    if (for_total)
        total_end(self->total, frame, TEXT_OF("_Total"));
    return true;
}

static void processes_close(void *source)
{
    struct processes *self = source;

    process_table_release(&self->table);
    total_free(self->total);
    proc_source_close(self);
}

static void *processes_open(const struct source_options *options, struct error *err)
{
    static const struct proc_file no_files[PROC_SOURCE_MAX_FILES];
    struct processes *self = proc_source_open(sizeof *self, no_files, options, err);

    if (!self)
        return NULL;
    self->table.root = -1;
    if ((self->total = total_new(&schema)))
        return self;
    processes_close(self);
    error_no_memory(err);
    return NULL;
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class process_source = {"process", schemas, processes_open, processes_read,
                                            processes_close};
