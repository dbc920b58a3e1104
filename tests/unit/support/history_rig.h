/* What the tests of recordings share: a made-up machine to which everything happens, and rounds as
 * text. The tests run in a folder of their own, and the recording is HISTORY_RIG_FILE. */
#pragma once
#include "history/history.h"
#include "history/writer.h"
#include "model/tracker.h"
#include "support/scratch.h"

#define HISTORY_RIG_FILE "r.tacho"
#define HISTORY_RIG_START_NS INT64_C(1704067200000000000)

enum { HISTORY_RIG_PROCESSES = 6, HISTORY_RIG_COUNTERS = 9 };

/* Two hosts and two intervals; processes that come, go, swap places and are renamed; cells that are
 * absent, wrap and fall; jumps of the clocks, and late answers. It is the same on every run. */
struct history_rig {
    struct writer *writer;
    struct buffer transcript; /* of all the rounds that it has recorded */
    int64_t time_ns;          /* of the next round; a second later each time */
    bool is_bulky;            /* each process has a long new label in each round */

    /* Private. */
    uint64_t random;
    uint64_t round_count;
    struct selection *selection;
    struct reading *reading;
    struct tracker *tracker;
    struct batch batch;
    struct batch_memory memory;
    struct {
        uint64_t identity;
        uint64_t values[HISTORY_RIG_COUNTERS];
    } processes[HISTORY_RIG_PROCESSES];
};

/* Goes on with the file if it is there. */
void history_rig_open(struct history_rig *rig);
/* Finishes the file. */
void history_rig_close(struct history_rig *rig);
/* Another writer, as after a crash. The machine goes on. */
void history_rig_crash(struct history_rig *rig);
/* Records that many rounds, and commits after every `per_commit` and at the end. */
void history_rig_record(struct history_rig *rig, size_t count, size_t per_commit);

/* A line for the round and one for each sample, with all that a sink can see. */
void history_rig_describe(struct buffer *out, const struct round *round, bool is_priming);

/* Reads a recording through a tracker, as a command does. */
struct history_rig_reader {
    struct history *history;
    struct buffer transcript;
    size_t damage_count;

    /* Private. */
    struct rerun *rerun;
    struct selection *selection;
    struct reading *reading;
    struct tracker *tracker;
};

void history_rig_open_reader(struct history_rig_reader *reader, const char *path);
void history_rig_close_reader(struct history_rig_reader *reader);
/* Up to that many rounds. Returns how many there were. */
size_t history_rig_read(struct history_rig_reader *reader, size_t count);
/* Fails unless the file is whole, and gives just this. */
void history_rig_check(const char *path, struct text transcript);
