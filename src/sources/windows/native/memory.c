#include "sources/windows/native/nt.h"
#include "sources/windows/native/object.h"

enum {
    FAULTS,
    AVAILABLE,
    COMMITTED,
    COMMIT_LIMIT,
    COPY_FAULTS,
    TRANSITION_FAULTS,
    ZERO_FAULTS,
    PAGES,
    PAGES_IN,
    PAGE_READS,
    PAGES_OUT,
    PAGED_POOL,
    NONPAGED_POOL,
    PAGE_WRITES,
    FREE_ENTRIES,
    CACHE,
    COMMITTED_SHARE,
    AVAILABLE_KB,
    AVAILABLE_MB,
};

static const struct counter_def counters[] = {
    [FAULTS] = {"Page Faults/sec", COUNTER_RATE_32, "Page faults, soft and hard.",
                .alias.index = 28},
    [AVAILABLE] = {"Available Bytes", COUNTER_VALUE, "Memory that can be handed out at once.",
                   UNIT_BYTES, .alias.index = 24},
    [COMMITTED] = {"Committed Bytes", COUNTER_VALUE, "Virtual memory that has been promised.",
                   UNIT_BYTES, .alias.index = 26},
    [COMMIT_LIMIT] = {"Commit Limit", COUNTER_VALUE,
                      "What can be promised before a paging file must grow.", UNIT_BYTES,
                      .alias.index = 30},
    [COPY_FAULTS] = {"Write Copies/sec", COUNTER_RATE_32, "Faults that copied a shared page.",
                     .alias.index = 32},
    [TRANSITION_FAULTS] = {"Transition Faults/sec", COUNTER_RATE_32,
                           "Faults whose page was still in memory.", .alias.index = 34},
    [ZERO_FAULTS] = {"Demand Zero Faults/sec", COUNTER_RATE_32, "Faults that took a fresh page.",
                     .alias.index = 38},
    [PAGES] = {"Pages/sec", COUNTER_RATE_32, "Pages read from or written to disk.",
               .alias.index = 40},
    [PAGES_IN] = {"Pages Input/sec", COUNTER_RATE_32, "Pages read from disk for hard faults.",
                  .alias.index = 822},
    [PAGE_READS] = {"Page Reads/sec", COUNTER_RATE_32, "Disk reads for hard faults.",
                    .alias.index = 42},
    [PAGES_OUT] = {"Pages Output/sec", COUNTER_RATE_32, "Pages written to disk to free memory.",
                   .alias.index = 48},
    [PAGED_POOL] = {"Pool Paged Bytes", COUNTER_VALUE, "Kernel memory that can be paged out.",
                    UNIT_BYTES, .alias.index = 56},
    [NONPAGED_POOL] = {"Pool Nonpaged Bytes", COUNTER_VALUE,
                       "Kernel memory that cannot be paged out.", UNIT_BYTES, .alias.index = 58},
    [PAGE_WRITES] = {"Page Writes/sec", COUNTER_RATE_32, "Disk writes to free memory.",
                     .alias.index = 50},
    [FREE_ENTRIES] = {"Free System Page Table Entries", COUNTER_VALUE_32,
                      "Page table entries that the kernel has left.", .alias.index = 678},
    [CACHE] = {"Cache Bytes", COUNTER_VALUE, "The file cache's working set.", UNIT_BYTES,
               .alias.index = 818},
    [COMMITTED_SHARE] = {"% Committed Bytes In Use", COUNTER_FRACTION_32,
                         "Committed Bytes as a share of Commit Limit.", .alias.index = 1406},
    [AVAILABLE_KB] = {"Available KBytes", COUNTER_VALUE, "Available Bytes, in kilobytes.",
                      UNIT_KILOBYTES, .alias.index = 1380},
    [AVAILABLE_MB] = {"Available MBytes", COUNTER_VALUE, "Available Bytes, in megabytes.",
                      UNIT_MEGABYTES, .alias.index = 1382},
};

static bool read_memory(const struct native_read *read, struct error *err)
{
    struct frame *frame = read->frame;
    struct nt_performance kernel;
    SYSTEM_INFO system;

    if (!nt_read_performance(&kernel, err))
        return false;
    GetSystemInfo(&system);

    uint64_t page = system.dwPageSize;
    frame_set(frame, 0, FAULTS, kernel.faults);
    frame_set(frame, 0, AVAILABLE, kernel.available * page);
    frame_set(frame, 0, COMMITTED, kernel.committed * page);
    frame_set(frame, 0, COMMIT_LIMIT, kernel.commit_limit * page);
    frame_set(frame, 0, COPY_FAULTS, kernel.copy_faults);
    frame_set(frame, 0, TRANSITION_FAULTS, kernel.transition_faults);
    frame_set(frame, 0, ZERO_FAULTS, kernel.zero_faults);
    frame_set(frame, 0, PAGES, (uint32_t)(kernel.pages_read + kernel.pages_written));
    frame_set(frame, 0, PAGES_IN, kernel.pages_read);
    frame_set(frame, 0, PAGE_READS, kernel.page_reads);
    frame_set(frame, 0, PAGES_OUT, kernel.pages_written);
    frame_set(frame, 0, PAGED_POOL, kernel.paged_pool * page);
    frame_set(frame, 0, NONPAGED_POOL, kernel.nonpaged_pool * page);
    frame_set(frame, 0, PAGE_WRITES, kernel.page_writes);
    frame_set(frame, 0, FREE_ENTRIES, kernel.free_page_table_entries);
    frame_set(frame, 0, CACHE, kernel.resident_cache * page);
    frame_set_pair(frame, 0, COMMITTED_SHARE, kernel.committed, kernel.commit_limit);
    frame_set(frame, 0, AVAILABLE_KB, kernel.available * page >> 10);
    frame_set(frame, 0, AVAILABLE_MB, kernel.available * page >> 20);
    return true;
}

const struct native_object native_memory = {
    {"Memory", "Physical and virtual memory.", false, counters, COUNT_OF(counters), {.index = 4}},
    read_memory,
};
