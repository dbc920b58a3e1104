/* Keeps what a stream of events tells, as lines of text. */
#pragma once
#include "base/buffer.h"
#include "sources/events/event_stream.h"
#include "support/unit.h"

struct event_rig {
    /* `TIME provider/name id=2 pid=4 field=value …`, where a string is in quotes; and
     * `TIME recv 84 ::1 445 64025 pid=4 System` for a transfer. */
    struct buffer lines;
    struct buffer damage;
    size_t count;
    uint64_t lost;
    int64_t latest_ns, progress_ns;
    size_t late; /* rows older than the one before, or than the progress */
};

/* For all of one table, with every column. */
struct event_request event_rig_request(enum table_kind table);
struct event_handler event_rig_handler(struct event_rig *rig, enum table_kind table);
void event_rig_release(struct event_rig *rig);

/* Reads a trace to its end. */
struct event_rig event_rig_read(const char *path, struct event_request request);

/* How many lines hold the text. */
size_t event_rig_count(struct event_rig *rig, const char *part);
/* The first line that does, valid until the next call. Fails the test if there is none. */
const char *event_rig_line(struct event_rig *rig, const char *part);
