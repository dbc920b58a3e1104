/* Makes blocks of Windows performance data, and name tables, from descriptions. Benchmarks use it
 * too, so it needs nothing of cmocka. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/calendar.h"

enum { FAKE_MAX_COUNTERS = 32 };

/* 2026-01-05T10:00:00Z */
#define FAKE_FILETIME UINT64_C(134120808000000000)
#define FAKE_TIME_NS INT64_C(1767607200000000000)

/* Lists, each ended by a zeroed item. */
#define FAKE_COUNTERS(...) ((const struct fake_counter[]){__VA_ARGS__, {0}})
#define FAKE_INSTANCES(...) ((const struct fake_instance[]){__VA_ARGS__, {0}})
#define FAKE_OBJECTS(...) ((const struct fake_object[]){__VA_ARGS__, {0}})

struct fake_counter {
    uint32_t index; /* its help has the next */
    uint32_t type;
    uint32_t size;
    uint32_t offset; /* 0: after the one before */
};

struct fake_instance {
    const char *name; /* UTF-8, or the very bytes if the object has a code page */
    uint64_t values[FAKE_MAX_COUNTERS];
    uint32_t parent_object;
    uint32_t parent_position;
};

struct fake_object {
    uint32_t index;
    const struct fake_counter *counters;
    const struct fake_instance *instances; /* may be NULL */
    int32_t marker; /* NumInstances, unless 0. With -1 the one instance gives only values. */
    uint32_t code_page;
    uint64_t ticks;
    uint64_t ticks_per_second;
};

struct fake_block {
    const struct fake_object *objects;
    const char *host;
    bool is_big_endian;
    struct calendar_date date;
    uint64_t ticks;
    uint64_t ticks_per_second;
    uint64_t time_100ns;
};

/* A little-endian block of host WEB01, that many seconds after FAKE_FILETIME. Its clock ticks 1000
 * times a second. */
struct fake_block fake_block_at(unsigned second, const struct fake_object *objects);

void fake_block_add(struct buffer *out, struct fake_block block);
/* Adds a REG_MULTI_SZ of the strings between `|`: "1|1847|2|System". */
void fake_table_add(struct buffer *out, const char *strings);
/* Overwrites a little-endian DWORD. */
void fake_poke(struct buffer *out, size_t at, uint32_t value);

static inline struct bytes fake_bytes(const struct buffer *buffer)
{
    return bytes_from_text(buffer_text(buffer));
}
