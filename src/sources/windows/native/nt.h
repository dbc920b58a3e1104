/* The kernel's own tables, from NtQuerySystemInformation. The SDK hides most of their fields, so
 * the layouts are spelled out here. Times are in 100 ns. Worker only. */
#pragma once
#include "os/windows/win32.h"

struct nt_processor {
    uint64_t idle_time;
    uint64_t kernel_time; /* includes the idle time */
    uint64_t user_time;
    uint64_t dpc_time;
    uint64_t interrupt_time;
    uint32_t interrupts;
};

/* Amounts of memory are in pages. */
struct nt_performance {
    uint64_t idle_time;
    uint64_t read_bytes, write_bytes, other_bytes;
    uint32_t reads, writes, other_operations;
    uint32_t available, committed, commit_limit, commit_peak;
    uint32_t faults, copy_faults, transition_faults, cache_transition_faults, zero_faults;
    uint32_t pages_read, page_reads, cache_pages_read, cache_reads;
    uint32_t pages_written, page_writes, mapped_pages_written, mapped_writes;
    uint32_t paged_pool, nonpaged_pool;
    uint32_t pool_operations[4];
    uint32_t free_page_table_entries;
    uint32_t unused_1[6];
    uint32_t resident_cache, resident_paged_pool;
    uint32_t unused_2[31];
    uint32_t context_switches;
    uint32_t unused_3[2];
    uint32_t system_calls;
};

struct nt_time_of_day {
    uint64_t boot_time;
    uint64_t now;
    uint64_t unused[4];
};

struct nt_string {
    uint16_t size; /* in bytes */
    uint16_t capacity;
    const wchar_t *data;
};

struct nt_thread {
    uint64_t times[3];
    uint32_t wait_time;
    uintptr_t start_address, pid, id;
    int32_t priority, base_priority;
    uint32_t context_switches;
    uint32_t state;
    uint32_t wait_reason;
};

/* Amounts of memory are in bytes. */
struct nt_process {
    uint32_t next_offset;
    uint32_t thread_count;
    uint64_t private_working_set;
    uint64_t unused[2];
    uint64_t start_time, user_time, kernel_time;
    struct nt_string image_name;
    int32_t base_priority;
    uintptr_t pid, parent_pid;
    uint32_t handle_count;
    uint32_t session;
    uintptr_t key;
    size_t peak_virtual_size, virtual_size;
    uint32_t page_faults;
    size_t peak_working_set, working_set;
    size_t peak_paged_pool, paged_pool, peak_nonpaged_pool, nonpaged_pool;
    size_t page_file_size, peak_page_file_size, private_size;
    uint64_t reads, writes, other_operations;
    uint64_t read_bytes, write_bytes, other_bytes;
    struct nt_thread threads[];
};

enum { NT_GROUP_SIZE = 64, NT_THREAD_READY = 1 };

bool nt_read_performance(struct nt_performance *performance, struct error *err);
bool nt_read_time_of_day(struct nt_time_of_day *time, struct error *err);
/* The processors of one group. */
bool nt_read_processors(uint16_t group, struct nt_processor processors[NT_GROUP_SIZE],
                        size_t *count, struct error *err);

/* The first process, or NULL on failure. They all lie in the buffer, which starts as `{0}`. */
const struct nt_process *nt_read_processes(struct buffer *memory, struct error *err);
/* NULL after the last. */
const struct nt_process *nt_next_process(const struct nt_process *process);

/* Adds another process's command line, or nothing if it has ended. */
bool nt_add_command_line(struct buffer *line, uint32_t pid, struct error *err);
