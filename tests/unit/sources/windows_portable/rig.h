/* What the tests of the Windows source's decisions share. */
#pragma once
#include "formats/perf_names.h"
#include "model/reading.h"
#include "support/fake_block.h"
#include "support/unit.h"

#define SOUND_NAMES "1|1847|2|System|4|Memory|6|% Processor Time|238|Processor|248|Processes"

static inline void rig_load(struct perf_names *names, enum perf_table table, const char *strings)
{
    struct buffer pairs = {.limit = 1 << 20};
    struct error err;

    fake_table_add(&pairs, strings);
    assert_true(perf_names_load(names, table, fake_bytes(&pairs), &err));
    buffer_release(&pairs);
}

/* Of the paths between `|`. Each is read every second, or every minute if `slow ` precedes it; `not
 * ` excludes it. */
static inline struct selection *rig_select(const char *paths)
{
    struct selection *selection = selection_new();
    struct error err;
    struct text path;

    for (struct text rest = text_from(paths); text_next_part(&rest, '|', &path);) {
        struct rule rule = {.interval_ms = 1000, .origin = ""};

        if (text_strip_prefix(&path, "slow "))
            rule.interval_ms = 60000;
        if (text_strip_prefix(&path, "not "))
            rule.interval_ms = 0;
        assert_true(path_parse(path, &rule.path, &err) && selection_add(selection, rule, &err));
    }
    return selection;
}

/* A reading that has begun, with every path due. */
static inline struct reading *rig_reading(const char *paths)
{
    struct selection *selection = rig_select(paths);
    struct reading *reading = reading_new("host");

    reading_begin(reading, (struct question){selection, ALL_INTERVALS, 0});
    selection_release(selection);
    return reading;
}

static inline void rig_begin_again(struct reading *reading, uint32_t due)
{
    reading_begin(reading, (struct question){reading_question(reading).selection, due, 0});
}
