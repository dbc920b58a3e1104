/* Memory: each counter is one or two lines of meminfo or vmstat. */
#include "sources/linux/proc_source.h"
#include "sources/linux/sources.h"

enum {
    AVAILABLE,
    AVAILABLE_KB,
    AVAILABLE_MB,
    AVAILABLE_SHARE,
    TOTAL,
    FREE,
    COMMITTED,
    COMMIT_LIMIT,
    COMMITTED_SHARE,
    CACHE,
    BUFFERS,
    MODIFIED,
    SHARED,
    ANONYMOUS,
    POOL_PAGED,
    POOL_NONPAGED,
    PAGE_TABLES,
    HUGE_PAGES,
    /* From vmstat. */
    FAULTS,
    PAGE_READS,
    PAGES,
    PAGES_INPUT,
    PAGES_OUTPUT,
    OOM_KILLS,
    COUNTER_COUNT,
};

static const struct counter_def counters[COUNTER_COUNT] = {
    [AVAILABLE] =
        {"Available Bytes", COUNTER_VALUE,
         "Memory that programs can have without swapping (MemAvailable in /proc/meminfo).",
         UNIT_BYTES},
    [AVAILABLE_KB] = {"Available KBytes", COUNTER_VALUE,
                      "Available Bytes in units of 1024 (/proc/meminfo).", UNIT_KILOBYTES},
    [AVAILABLE_MB] = {"Available MBytes", COUNTER_VALUE,
                      "Available Bytes in units of 1048576, rounded down (/proc/meminfo).",
                      UNIT_MEGABYTES},
    [AVAILABLE_SHARE] = {"% Available Bytes", COUNTER_FRACTION,
                         "Available Bytes against Total Bytes (/proc/meminfo). Linux only."},
    [TOTAL] = {"Total Bytes", COUNTER_VALUE,
               "Memory that the kernel manages (MemTotal in /proc/meminfo).", UNIT_BYTES},
    [FREE] = {"Free & Zero Page List Bytes", COUNTER_VALUE,
              "Memory that holds nothing, not even cache (MemFree in /proc/meminfo).", UNIT_BYTES},
    [COMMITTED] = {"Committed Bytes", COUNTER_VALUE,
                   "Memory promised to programs, touched or not (Committed_AS in /proc/meminfo).",
                   UNIT_BYTES},
    [COMMIT_LIMIT] = {"Commit Limit", COUNTER_VALUE,
                      "The most that is promised when vm.overcommit_memory is 2; otherwise it is "
                      "not enforced (CommitLimit in /proc/meminfo).",
                      UNIT_BYTES},
    [COMMITTED_SHARE] = {"% Committed Bytes In Use", COUNTER_FRACTION,
                         "Committed Bytes against Commit Limit; it can pass 100 (/proc/meminfo)."},
    [CACHE] = {"Cache Bytes", COUNTER_VALUE,
               "The page cache, tmpfs included (Cached in /proc/meminfo).", UNIT_BYTES},
    [BUFFERS] = {"Buffer Bytes", COUNTER_VALUE,
                 "The cache of block devices (Buffers in /proc/meminfo). Linux only.", UNIT_BYTES},
    [MODIFIED] =
        {"Modified Page List Bytes", COUNTER_VALUE,
         "Changed pages that have yet to reach a disk (Dirty and Writeback in /proc/meminfo).",
         UNIT_BYTES},
    [SHARED] = {"Shared Bytes", COUNTER_VALUE,
                "Shared memory and tmpfs (Shmem in /proc/meminfo). Linux only.", UNIT_BYTES},
    [ANONYMOUS] = {"Anonymous Bytes", COUNTER_VALUE,
                   "Programs' memory that no file backs (AnonPages in /proc/meminfo). Linux only.",
                   UNIT_BYTES},
    [POOL_PAGED] = {"Pool Paged Bytes", COUNTER_VALUE,
                    "Kernel objects that can be given up when memory is short (SReclaimable in "
                    "/proc/meminfo).",
                    UNIT_BYTES},
    [POOL_NONPAGED] = {"Pool Nonpaged Bytes", COUNTER_VALUE,
                       "Kernel objects that must stay in memory (SUnreclaim in /proc/meminfo).",
                       UNIT_BYTES},
    [PAGE_TABLES] = {"Page Table Bytes", COUNTER_VALUE,
                     "Page tables (PageTables in /proc/meminfo). Linux only.", UNIT_BYTES},
    [HUGE_PAGES] =
        {"Huge Page Bytes", COUNTER_VALUE,
         "Memory set aside as huge pages (Hugetlb in /proc/meminfo). Linux only, since 4.16.",
         UNIT_BYTES},
    [FAULTS] = {"Page Faults/sec", COUNTER_RATE,
                "Page faults, soft and hard (pgfault in /proc/vmstat)."},
    [PAGE_READS] =
        {"Page Reads/sec", COUNTER_RATE,
         "Hard faults: those that had to read swap or a file (pgmajfault in /proc/vmstat)."},
    [PAGES] = {"Pages/sec", COUNTER_RATE, "Pages read from swap and written to it (/proc/vmstat)."},
    [PAGES_INPUT] = {"Pages Input/sec", COUNTER_RATE,
                     "Pages read from swap; unlike on Windows, not those of mapped files (pswpin "
                     "in /proc/vmstat)."},
    [PAGES_OUTPUT] = {"Pages Output/sec", COUNTER_RATE,
                      "Pages written to swap (pswpout in /proc/vmstat)."},
    [OOM_KILLS] = {"OOM Kills", COUNTER_DELTA,
                   "Processes killed for lack of memory since the last round, in any cgroup "
                   "(oom_kill in /proc/vmstat). Linux only, since 4.13."},
};

static const struct schema schema = {"Memory", "Physical and virtual memory.", false, counters,
                                     COUNTER_COUNT};

/* The second key is a fraction's whole, and for any other type is added. */
static const char *const keys[COUNTER_COUNT][2] = {
    [AVAILABLE] = {"MemAvailable"},
    [AVAILABLE_KB] = {"MemAvailable"},
    [AVAILABLE_MB] = {"MemAvailable"},
    [AVAILABLE_SHARE] = {"MemAvailable", "MemTotal"},
    [TOTAL] = {"MemTotal"},
    [FREE] = {"MemFree"},
    [COMMITTED] = {"Committed_AS"},
    [COMMIT_LIMIT] = {"CommitLimit"},
    [COMMITTED_SHARE] = {"Committed_AS", "CommitLimit"},
    [CACHE] = {"Cached"},
    [BUFFERS] = {"Buffers"},
    [MODIFIED] = {"Dirty", "Writeback"},
    [SHARED] = {"Shmem"},
    [ANONYMOUS] = {"AnonPages"},
    [POOL_PAGED] = {"SReclaimable"},
    [POOL_NONPAGED] = {"SUnreclaim"},
    [PAGE_TABLES] = {"PageTables"},
    [HUGE_PAGES] = {"Hugetlb"},
    [FAULTS] = {"pgfault"},
    [PAGE_READS] = {"pgmajfault"},
    [PAGES] = {"pswpin", "pswpout"},
    [PAGES_INPUT] = {"pswpin"},
    [PAGES_OUTPUT] = {"pswpout"},
    [OOM_KILLS] = {"oom_kill"},
};

enum { MEMINFO_FILE, VMSTAT_FILE };

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {
    [MEMINFO_FILE] = {"meminfo", PROC_WHOLE},
    [VMSTAT_FILE] = {"vmstat", PROC_SHORT_LINES, .is_optional = true},
};

/* meminfo counts kilobytes. */
static uint64_t in_unit(uint64_t number, enum unit unit)
{
    return unit == UNIT_BYTES ? number * 1024 : unit == UNIT_MEGABYTES ? number / 1024 : number;
}

static void fill_counter(struct text text, struct frame *frame, size_t counter)
{
    uint64_t first;
    uint64_t second = 0;

    if (!proc_find_number(text, keys[counter][0], &first) ||
        (keys[counter][1] && !proc_find_number(text, keys[counter][1], &second)))
        return;
    if (counters[counter].type == COUNTER_FRACTION)
        frame_set_pair(frame, 0, counter, in_unit(first, UNIT_BYTES), in_unit(second, UNIT_BYTES));
    else
        frame_set(frame, 0, counter, in_unit(first + second, counters[counter].unit));
}

/* Reads the file only if one of these counters is wanted. */
static void fill_from(struct proc_source *self, size_t file, struct reading *reading,
                      struct frame *frame, size_t first, size_t end)
{
    struct text text = {0};
    bool is_read = false;

    for (size_t i = first; i < end; i++) {
        if (!reading_wants(reading, frame, i))
            continue;
        if (!is_read)
            text = proc_source_read_part(self, file, reading);
        is_read = true;
        frame->clock = self->files[file].clock;
        fill_counter(text, frame, i);
    }
}

static bool memory_read(void *source, struct reading *reading, struct error *err)
{
    struct frame *frame = reading_frame(reading, &schema);

    (void)err;
    if (frame) {
        fill_from(source, MEMINFO_FILE, reading, frame, 0, FAULTS);
        fill_from(source, VMSTAT_FILE, reading, frame, FAULTS, COUNTER_COUNT);
    }
    return true;
}

static void *memory_open(const struct source_options *options, struct error *err)
{
    return proc_source_open(sizeof(struct proc_source), files, options, err);
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class memory_source = {"memory", schemas, memory_open, memory_read,
                                           proc_source_close};
