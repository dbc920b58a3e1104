/* /proc/diskstats, and the counters that PhysicalDisk and LogicalDisk both make of it. */
#pragma once
#include "model/frame.h"

/* The numbers after a device's name, in the kernel's order. */
enum diskstat {
    DISKSTAT_READS,
    DISKSTAT_READS_MERGED,
    DISKSTAT_READ_SECTORS,
    DISKSTAT_READ_MS,
    DISKSTAT_WRITES,
    DISKSTAT_WRITES_MERGED,
    DISKSTAT_WRITE_SECTORS,
    DISKSTAT_WRITE_MS,
    DISKSTAT_IN_FLIGHT,
    DISKSTAT_BUSY_MS,
    DISKSTAT_WEIGHTED_MS,
    DISKSTAT_DISCARDS, /* since Linux 4.18 */
    DISKSTAT_DISCARDS_MERGED,
    DISKSTAT_DISCARD_SECTORS,
    DISKSTAT_DISCARD_MS,
    DISKSTAT_FLUSHES, /* since Linux 5.5 */
    DISKSTAT_COUNT,
};

struct diskstats_line {
    uint64_t major;
    uint64_t minor;
    struct text name;
    uint64_t fields[DISKSTAT_COUNT];
    size_t field_count; /* all up to DISKSTAT_WEIGHTED_MS, at least */
};

/* Takes the next line from the file's text, passing over any that makes no sense. */
bool diskstats_next(struct text *rest, struct diskstats_line *line);

/* One device, followed from read to read: the kernel's times have 32 bits, and a busy disk wraps
 * them within hours. Start one as `{0}`. */
struct disk {
    uint32_t generation; /* from 1; grows when the device starts anew. Make it part of identities */

    /* Private. */
    uint64_t fields[DISKSTAT_COUNT];
    size_t field_count;
    uint64_t clock;
    uint64_t read_ticks;
    uint64_t write_ticks;
    uint64_t idle_ticks;
};

/* The clock is that of the read that gave the line. */
void disk_update(struct disk *disk, const struct diskstats_line *line, uint64_t clock);
/* Sets the row's first DISK_COUNTER_COUNT cells. It does not use the frame's clock. */
void disk_fill(const struct disk *disk, struct frame *frame, size_t row);

enum disk_counter {
    DISK_CURRENT_QUEUE,
    DISK_TIME,
    DISK_QUEUE,
    DISK_READ_TIME,
    DISK_READ_QUEUE,
    DISK_WRITE_TIME,
    DISK_WRITE_QUEUE,
    DISK_TRANSFER_LATENCY,
    DISK_READ_LATENCY,
    DISK_WRITE_LATENCY,
    DISK_TRANSFERS,
    DISK_READS,
    DISK_WRITES,
    DISK_BYTES,
    DISK_READ_BYTES,
    DISK_WRITE_BYTES,
    DISK_TRANSFER_SIZE,
    DISK_READ_SIZE,
    DISK_WRITE_SIZE,
    DISK_IDLE_TIME,
    DISK_MERGED_READS,
    DISK_MERGED_WRITES,
    DISK_DISCARDS,
    DISK_DISCARD_BYTES,
    DISK_FLUSHES,
    DISK_COUNTER_COUNT,
};

/* The first rows of a table of counter_def. An object numbers its own from DISK_COUNTER_COUNT. */
/* clang-format off */
#define DISK_COUNTER_DEFS \
    [DISK_CURRENT_QUEUE] = {"Current Disk Queue Length", COUNTER_VALUE, \
        "Requests in progress now (/proc/diskstats)."}, \
    [DISK_TIME] = {"% Disk Time", COUNTER_BUSY, \
        "Time that reads and writes took, added up, so over 100 when they overlap. iostat's " \
        "%util is 100 less % Idle Time (/proc/diskstats).", .total = TOTAL_MEAN}, \
    [DISK_QUEUE] = {"Avg. Disk Queue Length", COUNTER_QUEUE, \
        "Mean number of reads and writes waiting or in progress (/proc/diskstats)."}, \
    [DISK_READ_TIME] = {"% Disk Read Time", COUNTER_BUSY, \
        "Time that reads took, added up (/proc/diskstats).", .total = TOTAL_MEAN}, \
    [DISK_READ_QUEUE] = {"Avg. Disk Read Queue Length", COUNTER_QUEUE, \
        "Mean number of reads waiting or in progress (/proc/diskstats)."}, \
    [DISK_WRITE_TIME] = {"% Disk Write Time", COUNTER_BUSY, \
        "Time that writes took, added up (/proc/diskstats).", .total = TOTAL_MEAN}, \
    [DISK_WRITE_QUEUE] = {"Avg. Disk Write Queue Length", COUNTER_QUEUE, \
        "Mean number of writes waiting or in progress (/proc/diskstats)."}, \
    [DISK_TRANSFER_LATENCY] = {"Avg. Disk sec/Transfer", COUNTER_AVERAGE_TIME, \
        "Mean time of a read or write, queueing included (/proc/diskstats)."}, \
    [DISK_READ_LATENCY] = {"Avg. Disk sec/Read", COUNTER_AVERAGE_TIME, \
        "Mean time of a read, queueing included (/proc/diskstats)."}, \
    [DISK_WRITE_LATENCY] = {"Avg. Disk sec/Write", COUNTER_AVERAGE_TIME, \
        "Mean time of a write, queueing included (/proc/diskstats)."}, \
    [DISK_TRANSFERS] = {"Disk Transfers/sec", COUNTER_RATE, \
        "Reads and writes completed (/proc/diskstats)."}, \
    [DISK_READS] = {"Disk Reads/sec", COUNTER_RATE, "Reads completed (/proc/diskstats)."}, \
    [DISK_WRITES] = {"Disk Writes/sec", COUNTER_RATE, "Writes completed (/proc/diskstats)."}, \
    [DISK_BYTES] = {"Disk Bytes/sec", COUNTER_RATE, \
        "Bytes read and written (/proc/diskstats).", UNIT_BYTES}, \
    [DISK_READ_BYTES] = {"Disk Read Bytes/sec", COUNTER_RATE, \
        "Bytes read (/proc/diskstats).", UNIT_BYTES}, \
    [DISK_WRITE_BYTES] = {"Disk Write Bytes/sec", COUNTER_RATE, \
        "Bytes written (/proc/diskstats).", UNIT_BYTES}, \
    [DISK_TRANSFER_SIZE] = {"Avg. Disk Bytes/Transfer", COUNTER_AVERAGE, \
        "Mean size of a read or write (/proc/diskstats).", UNIT_BYTES}, \
    [DISK_READ_SIZE] = {"Avg. Disk Bytes/Read", COUNTER_AVERAGE, \
        "Mean size of a read (/proc/diskstats).", UNIT_BYTES}, \
    [DISK_WRITE_SIZE] = {"Avg. Disk Bytes/Write", COUNTER_AVERAGE, \
        "Mean size of a write (/proc/diskstats).", UNIT_BYTES}, \
    [DISK_IDLE_TIME] = {"% Idle Time", COUNTER_BUSY, \
        "Time with no request in progress (/proc/diskstats).", .total = TOTAL_MEAN}, \
    [DISK_MERGED_READS] = {"Merged Reads/sec", COUNTER_RATE, \
        "Reads joined to a neighbour before they were issued (/proc/diskstats). Linux only."}, \
    [DISK_MERGED_WRITES] = {"Merged Writes/sec", COUNTER_RATE, \
        "Writes joined to a neighbour before they were issued (/proc/diskstats). Linux only."}, \
    [DISK_DISCARDS] = {"Disk Discards/sec", COUNTER_RATE, \
        "Discards (TRIM) completed (/proc/diskstats). Linux only, since 4.18."}, \
    [DISK_DISCARD_BYTES] = {"Disk Discard Bytes/sec", COUNTER_RATE, \
        "Bytes discarded (/proc/diskstats). Linux only, since 4.18.", UNIT_BYTES}, \
    [DISK_FLUSHES] = {"Disk Flushes/sec", COUNTER_RATE, \
        "Cache flushes completed; not counted for a partition (/proc/diskstats). Linux only, " \
        "since 5.5."}
/* clang-format on */
