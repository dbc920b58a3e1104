/* What the tests of outputs share: a loop with workers and a log, made-up series, and dry runs. */
#pragma once
#include "sinks/sink.h"
#include "support/unit.h"

#define SINK_RIG_TIME "1704067200" /* 2024-01-01T00:00:00Z, of a lone round */
#define SINK_RIG_TIME_NS INT64_C(1704067200000000000)

struct sink_rig {
    uv_loop_t loop;
    struct log log;
    struct buffer logged; /* warnings and news, a line each */
    struct sink_context context;
};

void sink_rig_open(struct sink_rig *rig);
/* Runs the loop to its end, and fails if anything is left open. */
void sink_rig_close(struct sink_rig *rig);
/* How many times the part has been logged. */
size_t sink_rig_count_logged(struct sink_rig *rig, const char *part);

/* Runs the loop until the condition holds, and fails after half a minute. */
#define RUN_UNTIL(rig, condition)                                   \
    for (uint64_t started_ms = uv_now(&(rig)->loop); !(condition);) \
    sink_rig_turn(rig, started_ms)
void sink_rig_turn(struct sink_rig *rig, uint64_t started_ms);

/* A series and all that it points to. It must not be moved. */
struct made_series {
    struct series series;
    struct schema schema;
    struct counter_def counter;
    struct instance instance;
    char texts[3 * PATH_MAX_SIZE];
};

/* Of the type COUNTER_VALUE, with the slot `number` and the serial number + 1. */
struct series *made_series_init(struct made_series *made, const char *path, uint32_t number);

/* What a dry run to the URL prints. Valid until the next call. */
const char *sink_rig_rounds(const char *url, const struct round *rounds, size_t count);
/* The same for one round of one value. */
const char *sink_rig_line(const char *url, const struct series *series, double value);

/* Opens the URL, which must be right, with the rig's context. */
void *sink_rig_open_url(struct sink_rig *rig, const char *url,
                        const struct sink_class **sink_class);
