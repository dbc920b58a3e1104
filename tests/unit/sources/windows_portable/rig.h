/* What the tests of the Windows source's decisions share. */
#pragma once
#include "formats/perf_names.h"
#include "model/reading.h"
#include "support/fake_block.h"
#include "support/paths.h"

#define SOUND_NAMES "1|1847|2|System|4|Memory|6|% Processor Time|238|Processor|248|Processes"

static inline void rig_load(struct perf_names *names, enum perf_table table, const char *strings)
{
    struct buffer pairs = {.limit = 1 << 20};
    struct error err;

    fake_table_add(&pairs, strings);
    assert_true(perf_names_load(names, table, fake_bytes(&pairs), &err));
    buffer_release(&pairs);
}

/* A reading that has begun, with every path due. */
static inline struct reading *rig_reading(const char *paths)
{
    struct selection *selection = paths_select(paths);
    struct reading *reading = reading_new("host");

    reading_begin(reading, (struct question){selection, ALL_INTERVALS, 0});
    selection_release(selection);
    return reading;
}

static inline void rig_begin_again(struct reading *reading, uint32_t due)
{
    reading_begin(reading, (struct question){reading_question(reading).selection, due, 0});
}
