#include "sources/windows/native/nt.h"
#include "sources/windows/native/object.h"

enum {
    READS,
    WRITES,
    CONTROLS,
    READ_BYTES,
    WRITE_BYTES,
    CONTROL_BYTES,
    CONTEXT_SWITCHES,
    SYSTEM_CALLS,
    TRANSFERS,
    UP_TIME,
    QUEUE,
    PROCESSES,
    THREADS,
};

static const struct counter_def counters[] = {
    [READS] = {"File Read Operations/sec", COUNTER_RATE_32, "Reads of files and devices.",
               .alias.index = 10},
    [WRITES] = {"File Write Operations/sec", COUNTER_RATE_32, "Writes to files and devices.",
                .alias.index = 12},
    [CONTROLS] = {"File Control Operations/sec", COUNTER_RATE_32,
                  "Requests that neither read nor write.", .alias.index = 14},
    [READ_BYTES] = {"File Read Bytes/sec", COUNTER_RATE, "Read from files and devices.", UNIT_BYTES,
                    .alias.index = 16},
    [WRITE_BYTES] = {"File Write Bytes/sec", COUNTER_RATE, "Written to files and devices.",
                     UNIT_BYTES, .alias.index = 18},
    [CONTROL_BYTES] = {"File Control Bytes/sec", COUNTER_RATE,
                       "Moved by requests that neither read nor write.", UNIT_BYTES,
                       .alias.index = 20},
    [CONTEXT_SWITCHES] = {"Context Switches/sec", COUNTER_RATE_32,
                          "Switches between threads, on all processors.", .alias.index = 146},
    [SYSTEM_CALLS] = {"System Calls/sec", COUNTER_RATE_32, "Calls into the kernel.",
                      .alias.index = 150},
    [TRANSFERS] = {"File Data Operations/sec", COUNTER_RATE_32, "Reads and writes together.",
                   .alias.index = 406},
    [UP_TIME] = {"System Up Time", COUNTER_ELAPSED, "Time since the machine started.",
                 .alias.index = 674},
    [QUEUE] = {"Processor Queue Length", COUNTER_VALUE_32, "Threads waiting for a processor.",
               .alias.index = 44},
    [PROCESSES] = {"Processes", COUNTER_VALUE_32, "Processes that exist now.", .alias.index = 248},
    [THREADS] = {"Threads", COUNTER_VALUE_32, "Threads that exist now.", .alias.index = 250},
};

static bool count_processes(const struct native_read *read, struct error *err)
{
    const struct nt_process *process = nt_read_processes(read->listing, err);
    uint64_t processes = 0;
    uint64_t threads = 0;
    uint64_t ready = 0;

    if (!process)
        return false;
    for (; process; process = nt_next_process(process)) {
        processes++;
        threads += process->thread_count;
        /* The idle threads are always ready, and wait for nothing. */
        for (size_t i = 0; process->pid != 0 && i < process->thread_count; i++)
            ready += process->threads[i].state == NT_THREAD_READY;
    }
    frame_set(read->frame, 0, QUEUE, ready);
    frame_set(read->frame, 0, PROCESSES, processes);
    frame_set(read->frame, 0, THREADS, threads);
    return true;
}

static bool read_system(const struct native_read *read, struct error *err)
{
    struct frame *frame = read->frame;
    struct nt_performance kernel;
    struct nt_time_of_day time;

    if (!nt_read_performance(&kernel, err) || !nt_read_time_of_day(&time, err))
        return false;
    frame_set(frame, 0, READS, kernel.reads);
    frame_set(frame, 0, WRITES, kernel.writes);
    frame_set(frame, 0, CONTROLS, kernel.other_operations);
    frame_set(frame, 0, READ_BYTES, kernel.read_bytes);
    frame_set(frame, 0, WRITE_BYTES, kernel.write_bytes);
    frame_set(frame, 0, CONTROL_BYTES, kernel.other_bytes);
    frame_set(frame, 0, CONTEXT_SWITCHES, kernel.context_switches);
    frame_set(frame, 0, SYSTEM_CALLS, kernel.system_calls);
    frame_set(frame, 0, TRANSFERS, (uint32_t)(kernel.reads + kernel.writes));
    frame_set_pair(frame, 0, UP_TIME, time.boot_time, time.now);

    /* The last three take a list of every thread. */
    return !reading_wants_any(read->reading, read->frame, QUEUE, THREADS) ||
           count_processes(read, err);
}

const struct native_object native_system = {
    {"System", "The machine as a whole.", false, counters, COUNT_OF(counters), {.index = 2}},
    read_system,
};
