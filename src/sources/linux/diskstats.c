#include "sources/linux/diskstats.h"

#include "sources/linux/proc_file.h"

#include <string.h>

enum { SECTOR_BYTES = 512 }; /* in this file, whatever the device's own are */

#define TICKS_PER_MS (SCHEMA_TICKS_PER_SECOND / 1000)

bool diskstats_next(struct text *rest, struct diskstats_line *line)
{
    struct text text;

    while (text_next_part(rest, '\n', &text)) {
        if (!proc_take_numbers(&text, &line->major, 1) ||
            !proc_take_numbers(&text, &line->minor, 1) || !text_next_word(&text, &line->name))
            continue;
        line->field_count = proc_take_numbers(&text, line->fields, DISKSTAT_COUNT);
        if (line->field_count > DISKSTAT_WEIGHTED_MS)
            return true;
    }
    return false;
}

/* A time that fell has wrapped, unless that would make a step of half its range. */
static uint64_t ticks_since(const struct disk *disk, const struct diskstats_line *line,
                            enum diskstat field)
{
    uint64_t step = line->fields[field] - disk->fields[field];

    if (line->fields[field] < disk->fields[field])
        step = (uint32_t)step <= INT32_MAX ? (uint32_t)step : 0;
    return step * TICKS_PER_MS;
}

void disk_update(struct disk *disk, const struct diskstats_line *line, uint64_t clock)
{
    if (disk->generation == 0 || line->fields[DISKSTAT_READS] < disk->fields[DISKSTAT_READS] ||
        line->fields[DISKSTAT_WRITES] < disk->fields[DISKSTAT_WRITES])
        *disk = (struct disk){.generation = disk->generation + 1};

    /* Busy time is counted in whole jiffies, so it can come to more than the time that passed. */
    uint64_t busy = ticks_since(disk, line, DISKSTAT_BUSY_MS);
    if (clock > disk->clock + busy)
        disk->idle_ticks += clock - disk->clock - busy;
    disk->read_ticks += ticks_since(disk, line, DISKSTAT_READ_MS);
    disk->write_ticks += ticks_since(disk, line, DISKSTAT_WRITE_MS);
    disk->clock = clock;
    disk->field_count = line->field_count;
    memcpy(disk->fields, line->fields, line->field_count * sizeof *line->fields);
}

void disk_fill(const struct disk *disk, struct frame *frame, size_t row)
{
    const uint64_t *fields = disk->fields;
    uint64_t clock = disk->clock;
    uint64_t reads = fields[DISKSTAT_READS];
    uint64_t writes = fields[DISKSTAT_WRITES];
    uint64_t read_bytes = fields[DISKSTAT_READ_SECTORS] * SECTOR_BYTES;
    uint64_t write_bytes = fields[DISKSTAT_WRITE_SECTORS] * SECTOR_BYTES;
    uint64_t ticks = disk->read_ticks + disk->write_ticks;
    const struct cell cells[DISK_COUNTER_COUNT] = {
        [DISK_CURRENT_QUEUE] = {fields[DISKSTAT_IN_FLIGHT]},
        [DISK_TIME] = {ticks, clock},
        [DISK_QUEUE] = {ticks, clock},
        [DISK_READ_TIME] = {disk->read_ticks, clock},
        [DISK_READ_QUEUE] = {disk->read_ticks, clock},
        [DISK_WRITE_TIME] = {disk->write_ticks, clock},
        [DISK_WRITE_QUEUE] = {disk->write_ticks, clock},
        [DISK_TRANSFER_LATENCY] = {ticks, reads + writes},
        [DISK_READ_LATENCY] = {disk->read_ticks, reads},
        [DISK_WRITE_LATENCY] = {disk->write_ticks, writes},
        [DISK_TRANSFERS] = {reads + writes, clock},
        [DISK_READS] = {reads, clock},
        [DISK_WRITES] = {writes, clock},
        [DISK_BYTES] = {read_bytes + write_bytes, clock},
        [DISK_READ_BYTES] = {read_bytes, clock},
        [DISK_WRITE_BYTES] = {write_bytes, clock},
        [DISK_TRANSFER_SIZE] = {read_bytes + write_bytes, reads + writes},
        [DISK_READ_SIZE] = {read_bytes, reads},
        [DISK_WRITE_SIZE] = {write_bytes, writes},
        [DISK_IDLE_TIME] = {disk->idle_ticks, clock},
        [DISK_MERGED_READS] = {fields[DISKSTAT_READS_MERGED], clock},
        [DISK_MERGED_WRITES] = {fields[DISKSTAT_WRITES_MERGED], clock},
        [DISK_DISCARDS] = {fields[DISKSTAT_DISCARDS], clock},
        [DISK_DISCARD_BYTES] = {fields[DISKSTAT_DISCARD_SECTORS] * SECTOR_BYTES, clock},
        [DISK_FLUSHES] = {fields[DISKSTAT_FLUSHES], clock},
    };
    size_t count = disk->field_count > DISKSTAT_FLUSHES           ? DISK_COUNTER_COUNT
                   : disk->field_count > DISKSTAT_DISCARD_SECTORS ? DISK_FLUSHES
                                                                  : DISK_DISCARDS;

    for (size_t i = 0; i < count; i++)
        frame_set_pair(frame, row, i, cells[i].value, cells[i].second);
}
