#include "sources/windows/native/nt.h"
#include "sources/windows/native/object.h"

enum {
    BUSY,
    USER,
    PRIVILEGED,
    VIRTUAL_PEAK,
    VIRTUAL,
    FAULTS,
    WORKING_SET_PEAK,
    WORKING_SET,
    PAGE_FILE_PEAK,
    PAGE_FILE,
    PRIVATE,
    THREADS,
    PRIORITY,
    ELAPSED,
    PID,
    PARENT_PID,
    PAGED_POOL,
    NONPAGED_POOL,
    HANDLES,
    READS,
    WRITES,
    TRANSFERS,
    OTHERS,
    READ_BYTES,
    WRITE_BYTES,
    TRANSFER_BYTES,
    OTHER_BYTES,
    PRIVATE_WORKING_SET,
};

static const struct counter_def counters[] = {
    [BUSY] = {"% Processor Time", COUNTER_BUSY, "Processor time; 100 is one whole processor.",
              .alias.index = 6},
    [USER] = {"% User Time", COUNTER_BUSY, "Processor time in its own code.", .alias.index = 142},
    [PRIVILEGED] = {"% Privileged Time", COUNTER_BUSY, "Processor time in the kernel.",
                    .alias.index = 144},
    [VIRTUAL_PEAK] = {"Virtual Bytes Peak", COUNTER_VALUE, "The most so far.", UNIT_BYTES,
                      .alias.index = 172},
    [VIRTUAL] = {"Virtual Bytes", COUNTER_VALUE, "Address space in use.", UNIT_BYTES,
                 .alias.index = 174},
    [FAULTS] = {"Page Faults/sec", COUNTER_RATE_32, "Page faults, soft and hard.",
                .alias.index = 28},
    [WORKING_SET_PEAK] = {"Working Set Peak", COUNTER_VALUE, "The most so far.", UNIT_BYTES,
                          .alias.index = 178},
    [WORKING_SET] = {"Working Set", COUNTER_VALUE, "Physical memory in use.", UNIT_BYTES,
                     .alias.index = 180},
    [PAGE_FILE_PEAK] = {"Page File Bytes Peak", COUNTER_VALUE, "The most so far.", UNIT_BYTES,
                        .alias.index = 182},
    [PAGE_FILE] = {"Page File Bytes", COUNTER_VALUE, "Memory charged to the paging files.",
                   UNIT_BYTES, .alias.index = 184},
    [PRIVATE] = {"Private Bytes", COUNTER_VALUE, "Committed memory that it cannot share.",
                 UNIT_BYTES, .alias.index = 186},
    [THREADS] = {"Thread Count", COUNTER_VALUE_32, "Threads that it has now.", .alias.index = 680},
    [PRIORITY] = {"Priority Base", COUNTER_VALUE_32, "The priority that its threads start from.",
                  .alias.index = 682},
    [ELAPSED] = {"Elapsed Time", COUNTER_ELAPSED, "Time since it started.", .alias.index = 684},
    [PID] = {"ID Process", COUNTER_VALUE_32, "Its process id.", .alias.index = 784},
    [PARENT_PID] = {"Creating Process ID", COUNTER_VALUE_32, "The id of the one that started it.",
                    .alias.index = 1410},
    [PAGED_POOL] = {"Pool Paged Bytes", COUNTER_VALUE_32,
                    "Kernel memory held for it that can be paged out.", UNIT_BYTES,
                    .alias.index = 56},
    [NONPAGED_POOL] = {"Pool Nonpaged Bytes", COUNTER_VALUE_32,
                       "Kernel memory held for it that cannot be paged out.", UNIT_BYTES,
                       .alias.index = 58},
    [HANDLES] = {"Handle Count", COUNTER_VALUE_32, "Handles that it has open.", .alias.index = 952},
    [READS] = {"IO Read Operations/sec", COUNTER_RATE, "Reads of files and devices.",
               .alias.index = 1412},
    [WRITES] = {"IO Write Operations/sec", COUNTER_RATE, "Writes to files and devices.",
                .alias.index = 1414},
    [TRANSFERS] = {"IO Data Operations/sec", COUNTER_RATE, "Reads and writes together.",
                   .alias.index = 1416},
    [OTHERS] = {"IO Other Operations/sec", COUNTER_RATE, "Requests that neither read nor write.",
                .alias.index = 1418},
    [READ_BYTES] = {"IO Read Bytes/sec", COUNTER_RATE, "Read from files and devices.", UNIT_BYTES,
                    .alias.index = 1420},
    [WRITE_BYTES] = {"IO Write Bytes/sec", COUNTER_RATE, "Written to files and devices.",
                     UNIT_BYTES, .alias.index = 1422},
    [TRANSFER_BYTES] = {"IO Data Bytes/sec", COUNTER_RATE, "Read and written.", UNIT_BYTES,
                        .alias.index = 1424},
    [OTHER_BYTES] = {"IO Other Bytes/sec", COUNTER_RATE,
                     "Moved by requests that neither read nor write.", UNIT_BYTES,
                     .alias.index = 1426},
    [PRIVATE_WORKING_SET] = {"Working Set - Private", COUNTER_VALUE,
                             "Physical memory that it does not share.", UNIT_BYTES,
                             .alias.index = 1478},
};

static struct text name_of(const struct nt_process *process, struct buffer *memory)
{
    if (process->pid == 0)
        return TEXT_OF("Idle");
    buffer_truncate(memory, 0);
    win32_add_wide(memory, process->image_name.data, process->image_name.size / sizeof(wchar_t));

    struct text name = buffer_text(memory);
    return text_matches(name, TEXT_OF("*.exe")) ? text_head(name, text_find_last(name, '.')) : name;
}

static void set_cells(struct frame *frame, size_t row, const struct nt_process *process)
{
    const uint64_t values[COUNT_OF(counters)] = {
        [BUSY] = process->user_time + process->kernel_time,
        [USER] = process->user_time,
        [PRIVILEGED] = process->kernel_time,
        [VIRTUAL_PEAK] = process->peak_virtual_size,
        [VIRTUAL] = process->virtual_size,
        [FAULTS] = process->page_faults,
        [WORKING_SET_PEAK] = process->peak_working_set,
        [WORKING_SET] = process->working_set,
        [PAGE_FILE_PEAK] = process->peak_page_file_size,
        [PAGE_FILE] = process->page_file_size,
        [PRIVATE] = process->private_size,
        [THREADS] = process->thread_count,
        [PRIORITY] = (uint32_t)process->base_priority,
        [PID] = process->pid,
        [PARENT_PID] = process->parent_pid,
        [PAGED_POOL] = process->paged_pool,
        [NONPAGED_POOL] = process->nonpaged_pool,
        [HANDLES] = process->handle_count,
        [READS] = process->reads,
        [WRITES] = process->writes,
        [TRANSFERS] = process->reads + process->writes,
        [OTHERS] = process->other_operations,
        [READ_BYTES] = process->read_bytes,
        [WRITE_BYTES] = process->write_bytes,
        [TRANSFER_BYTES] = process->read_bytes + process->write_bytes,
        [OTHER_BYTES] = process->other_bytes,
        [PRIVATE_WORKING_SET] = process->private_working_set,
    };

    for (size_t i = 0; i < COUNT_OF(values); i++)
        frame_set(frame, row, i, values[i]);
}

static void add_process(const struct native_read *read, const struct nt_process *process,
                        const struct nt_time_of_day *time)
{
    /* Those that came with the kernel have no start of their own. */
    uint64_t start = process->start_time ? process->start_time : time->boot_time;
    struct perf_row instance = {
        .name = name_of(process, read->name),
        .clues = {[PERF_CLUE_PID] = process->pid, [PERF_CLUE_START] = start},
    };
    size_t row = perf_rows_add(read->rows, read->frame, &instance);

    set_cells(read->frame, row, process);
    frame_set_pair(read->frame, row, ELAPSED, start, time->now);
    total_take(read->total, read->frame, row, start > *read->last_time);
}

/* As on Windows it includes Idle, and shows 0 for what cannot be added up. */
static void add_total(const struct native_read *read, uint64_t now)
{
    struct frame *frame = read->frame;
    size_t row = frame->row_count;

    total_end(read->total, frame, TEXT_OF("_Total"));
    if (row == frame->row_count)
        return;
    frame_set(frame, row, PRIORITY, 0);
    frame_set_pair(frame, row, ELAPSED, now, now);
    frame_set(frame, row, PID, 0);
    frame_set(frame, row, PARENT_PID, 0);
}

static bool read_processes(const struct native_read *read, struct error *err)
{
    const struct nt_process *process = nt_read_processes(read->listing, err);
    struct nt_time_of_day time;

    if (!process || !nt_read_time_of_day(&time, err))
        return false;
    total_begin(read->total);
    for (; process; process = nt_next_process(process))
        add_process(read, process, &time);
    perf_rows_finish(read->rows, read->frame);
    add_total(read, time.now);
    *read->last_time = time.now;
    return true;
}

const struct native_object native_process = {
    {"Process", "Each running program.", true, counters, COUNT_OF(counters), {.index = 230}},
    read_processes,
};
