/* An object that is made from system calls, under the names and types that Windows gives it. */
#pragma once
#include "formats/perf_rows.h"
#include "model/reading.h"
#include "model/total.h"

/* The types that Windows uses beyond those of model/counter_type.h. A 32-bit one may wrap. */
enum {
    COUNTER_VALUE_32 = 0x00010000,
    COUNTER_RATE_32 = 0x10410400,
    COUNTER_FRACTION_32 = 0x20020400,
    COUNTER_BUSY_PRECISE = 0x20570500,
};

/* What one read of one object works with. */
struct native_read {
    struct reading *reading;
    struct frame *frame;    /* its clock is set, in 100 ns */
    struct total *total;    /* the object's own */
    uint64_t *last_time;    /* likewise, to note the time of a read in; 0 at first */
    struct buffer *name;    /* scratch */
    struct buffer *listing; /* scratch, for nt_read_processes */
    struct perf_rows *rows;
};

/* The aliases hold the indexes, which for these names are the same on every Windows. */
struct native_object {
    struct schema schema;
    bool (*read)(const struct native_read *read, struct error *err);
};

extern const struct native_object native_processor, native_system, native_memory, native_process,
    native_logical_disk, native_network_interface;
