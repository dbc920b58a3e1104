/* Takes what a parser gives on through the pipeline, and checks what the model promises of it. */
#pragma once
#include "harness.h"
#include "model/tracker.h"
#include "sources/events/event_stream.h"
#include "sources/logs/log_kind.h"

/* Selects and cooks every series. */
struct play {
    struct selection *selection;
    struct reading *reading;
    struct tracker *tracker;
};

struct play play_open(void);
void play_close(struct play *play);
/* A round is these two, with the reading filled in between. */
void play_begin(struct play *play);
void play_end(struct play *play);

/* Both do nothing unless the file is of that kind. Asking every kind would take most of the time.
 */
void play_counters(const struct log_kind *kind, const char *path);
void play_events(const struct event_stream_class *class, enum table_kind table, const char *path);
