/* A file of counters as a source of readings, one moment after another. Its kind is told from its
 * content, and memory does not grow with its length. Every call can block. */
#pragma once
#include "base/log.h"
#include "formats/sheet.h"
#include "formats/sheet_time.h"
#include "model/reading.h"
#include "os/zone.h"
#include "sources/logs/input.h"

struct replay;
struct synthetic;

struct replay_options {
    struct log *log; /* for what is said once and is no damage, such as a guess */
    /* Moments outside these are not wanted. A reader may skip them, but for those that the first
     * values are cooked from. */
    int64_t since_ns, until_ns;
    uint64_t every_ms; /* 0, or the windows into which whoever plays the file resamples it */
    const struct synthetic *synthetic; /* what to make of events; NULL for the built-in objects */

    /* What a file may not say of itself. Zero leaves each to the reader. */
    struct zone zone;
    uint32_t code_page; /* see base/charset.h */
    enum date_order date_order;
    enum decimal_mark decimal_mark;
};

/* For the whole file. */
#define REPLAY_OPTIONS(log) ((struct replay_options){log, INT64_MIN, INT64_MAX})

/* Whether it is one that history/history.h can open by this name. A pipe is not looked into. */
bool replay_is_recording(const char *path);

/* The path "-" is standard input. NULL if it cannot be read, or is of no kind that tacho reads.
 * The options must outlive it. */
struct replay *replay_open(const char *path, const struct replay_options *options,
                           struct error *err);
/* The schemas of its frames end here. Accepts NULL. */
void replay_close(struct replay *replay);

/* The name of its kind, with the article. */
const char *replay_kind(const struct replay *replay);
/* Whether its counters are made of events. */
bool replay_holds_events(const struct replay *replay);
/* Whether the table `tcp` can be read from it. */
bool replay_holds_tcp(const struct replay *replay);
const struct input *replay_input(const struct replay *replay);

enum replay_step {
    REPLAY_MOMENT, /* the reading has its frames, and its question the moment's time */
    REPLAY_END,
    REPLAY_FAILED, /* the file could not be read; err says why */
};

/* Call reading_begin first. Damage is skipped and reported as problems of the reading, also on the
 * step that ends the file. */
enum replay_step replay_next(struct replay *replay, struct reading *reading, struct error *err);
