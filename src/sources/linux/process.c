/* Process: what each process uses, from the files under /proc/PID. */
#include "base/hash.h"
#include "base/number.h"
#include "model/total.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/process_io.h"
#include "sources/linux/process_parts.h"
#include "sources/linux/sources.h"

#define TOTAL TEXT_OF("_Total")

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
    bool has_told_refusal;
    uint64_t totalled_at[COUNTER_COUNT]; /* in jiffies; when `_Total` last had each counter */
};

/* One process, and where its cells go. */
struct target {
    struct process_table *table;
    struct process *process;
    struct cell *cells;
    uint64_t time_since_boot;
};

static void set(const struct target *to, size_t counter, uint64_t value)
{
    to->cells[counter] = (struct cell){value, to->process->clock, .is_present = true};
}

static void fill_work(const struct target *to)
{
    const struct process_stat *stat = &to->process->stat;

    set(to, PROCESSOR_TIME, proc_ticks_from_jiffies(stat->user_time + stat->system_time));
    set(to, USER_TIME, proc_ticks_from_jiffies(stat->user_time));
    set(to, PRIVILEGED_TIME, proc_ticks_from_jiffies(stat->system_time));
    set(to, PAGE_FAULTS, stat->minor_faults + stat->major_faults);
    set(to, MAJOR_FAULTS, stat->major_faults);
    set(to, THREAD_COUNT, stat->threads);
    set(to, ID_PROCESS, to->process->pid);
    set(to, ELAPSED_TIME, proc_ticks_from_jiffies(stat->start_time));
    to->cells[ELAPSED_TIME].second = to->time_since_boot;
}

static void fill_standing(const struct target *to)
{
    const struct process_stat *stat = &to->process->stat;

    if (!process_refresh(to->table, to->process, PROCESS_STANDING))
        return;
    set(to, VIRTUAL_BYTES, stat->virtual_bytes);
    set(to, NICE, (uint64_t)stat->nice);
    set(to, CREATING_PROCESS_ID, stat->parent_pid);
}

static void fill_resident(const struct target *to)
{
    if (process_refresh(to->table, to->process, PROCESS_RESIDENT))
        set(to, WORKING_SET, to->process->resident);
}

static void set_size(const struct target *to, size_t counter, uint64_t size)
{
    if (size != PROCESS_NO_SIZE)
        set(to, counter, size);
}

static void fill_sizes(const struct target *to)
{
    const uint64_t *sizes = to->process->sizes;

    if (!process_refresh(to->table, to->process, PROCESS_STATUS))
        return;
    set_size(to, VIRTUAL_BYTES_PEAK, sizes[PROCESS_VIRTUAL_PEAK]);
    set_size(to, WORKING_SET_PEAK, sizes[PROCESS_RESIDENT_PEAK]);
    set_size(to, WORKING_SET_PRIVATE, sizes[PROCESS_ANONYMOUS]);
    set_size(to, SWAP_BYTES, sizes[PROCESS_SWAPPED]);
    if (sizes[PROCESS_DATA] != PROCESS_NO_SIZE && sizes[PROCESS_STACK] != PROCESS_NO_SIZE) {
        set(to, PRIVATE_BYTES, sizes[PROCESS_DATA] + sizes[PROCESS_STACK]);
        set(to, PAGE_FILE_BYTES, sizes[PROCESS_DATA] + sizes[PROCESS_STACK]);
    }
}

/* Always asked, since processes can share their descriptors. */
static void fill_handles(const struct target *to)
{
    uint64_t count;

    if (process_count_descriptors(to->table, to->process->pid, &count))
        set(to, HANDLE_COUNT, count);
}

static void fill_io(const struct target *to)
{
    const uint64_t *io = process_io_read(to->table, to->process);

    if (!io)
        return;
    set(to, READ_OPERATIONS, io[PROCESS_IO_READS]);
    set(to, WRITE_OPERATIONS, io[PROCESS_IO_WRITES]);
    set(to, DATA_OPERATIONS, io[PROCESS_IO_READS] + io[PROCESS_IO_WRITES]);
    set(to, READ_BYTES, io[PROCESS_IO_READ_BYTES]);
    set(to, WRITE_BYTES, io[PROCESS_IO_WRITE_BYTES]);
    set(to, DATA_BYTES, io[PROCESS_IO_READ_BYTES] + io[PROCESS_IO_WRITE_BYTES]);
    set(to, DISK_READ_BYTES, io[PROCESS_IO_DISK_READ_BYTES]);
    set(to, DISK_WRITE_BYTES, io[PROCESS_IO_DISK_WRITE_BYTES]);
}

/* Sets of counters have a bit for each. */
#define ONE(counter) (UINT32_C(1) << (counter))
#define FROM_TO(first, last) (2 * ONE(last) - ONE(first))
#define STANDING (ONE(VIRTUAL_BYTES) | ONE(NICE) | ONE(CREATING_PROCESS_ID))

_Static_assert(COUNTER_COUNT < 32, "a set of counters is 32 bits");

static void fill(const struct target *to, uint32_t wanted)
{
    static const struct {
        uint32_t counters;
        void (*fill)(const struct target *to);
    } groups[] = {
        {FROM_TO(PROCESSOR_TIME, CREATING_PROCESS_ID) & ~STANDING, fill_work},
        {STANDING, fill_standing},
        {ONE(WORKING_SET), fill_resident},
        {FROM_TO(VIRTUAL_BYTES_PEAK, SWAP_BYTES), fill_sizes},
        {ONE(HANDLE_COUNT), fill_handles},
        {FROM_TO(READ_OPERATIONS, DISK_WRITE_BYTES), fill_io},
    };

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (wanted & groups[i].counters)
            groups[i].fill(to);
    }
}

static uint32_t wanted_of(struct reading *reading, const struct frame *frame, struct text name)
{
    const bool *wanted = reading_wants_of(reading, frame, name);
    uint32_t set = 0;

    for (size_t i = 0; i < COUNTER_COUNT; i++)
        set |= (uint32_t)wanted[i] << i;
    return set;
}

static uint64_t identity_of(const struct process *process)
{
    return hash_pair(process->pid, process->stat.start_time);
}

/* Sends the target's cells to a row of its own, and returns the counters that are wanted there.
 * Every process gets one, wanted or not, because its number depends on the others. */
static uint32_t add_row(struct target *to, struct reading *reading, struct frame *frame)
{
    struct process *process = to->process;
    size_t row = frame_add_row(
        frame, (struct instance_key){text_from(process->name), .identity = identity_of(process)});
    char digits[32];
    struct buffer pid = {.data = digits, .capacity = sizeof digits, .limit = sizeof digits};

    if (row == FRAME_NO_ROW)
        return 0;

    uint32_t wanted = wanted_of(reading, frame, frame_instance(frame, row).name);
    if (wanted)
        process_find_unit(to->table, process);
    number_add_u64(&pid, process->pid);
    frame_add_label(frame, row, "pid", buffer_text(&pid));
    frame_add_label(frame, row, "unit", text_from(process->unit));
    to->cells = frame_edit_cells(frame, row);
    return wanted;
}

/* Notes that `_Total` gets these counters now. Returns the time from which a process is news to
 * it: that of the counter that has gone longest without, as they may have different intervals. */
static uint64_t begin_total(struct processes *self, uint32_t wanted, uint64_t now)
{
    uint64_t since = UINT64_MAX;

    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if (!(wanted & ONE(i)))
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

    if (self->table.roll.is_procfs)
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

    if (!reading_selects_object(reading, &schema))
        process_table_release(table);
    if (!frame)
        return true;
    if (!process_table_scan(table, self->base.root.proc, reading_question(reading).is_single, err))
        return false;
    frame->clock = time_since_boot(self);

    bool has_rows = reading_selects_others(reading, frame, TOTAL);
    uint32_t for_total = wanted_of(reading, frame, TOTAL);
    uint64_t newborn_from = begin_total(self, for_total, now);
    for (size_t i = 0; i < table->count; i++) {
        struct process *process = &table->processes[i];
        struct cell unlisted[COUNTER_COUNT] = {0};
        struct target to = {table, process, unlisted, frame->clock};
        uint32_t for_itself = has_rows ? add_row(&to, reading, frame) : 0;

        fill(&to, for_itself | for_total);
        if (for_total)
            total_take_cells(self->total, identity_of(process), to.cells,
                             process->stat.start_time >= newborn_from);
    }
    if (for_total)
        total_end(self->total, frame, TOTAL);
    if (table->was_refused && !self->has_told_refusal)
        reading_notice(reading,
                       "some counters of other users' processes are absent, and no part of _Total; "
                       "they take root, or CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH",
                       schema.name);
    self->has_told_refusal |= table->was_refused;
    return process_check_reads(table, err);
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
    process_table_init(&self->table);
    if ((self->total = total_new(&schema)))
        return self;
    processes_close(self);
    error_no_memory(err);
    return NULL;
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class process_source = {"process", schemas, processes_open, processes_read,
                                            processes_close};
