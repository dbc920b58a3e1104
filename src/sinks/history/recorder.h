/* The sink that writes a recording. It keeps each sample whole (raw cell, value and totals), so
 * rounds may come from anywhere, resampled or merged, and are read back as they were given. */
#pragma once
#include "sinks/sink.h"

enum recorder_mode {
    /* Goes on with the file, or creates it, and keeps it within keep_ms and max_bytes. */
    RECORDER_HISTORY,
    /* Starts a new file. */
    RECORDER_RECORD,
    /* Likewise, but needs no loop: `send` blocks instead of dropping, and fails on any error. It
     * writes under another name, and only `finish` puts the file at its path, whole and with no
     * -wal or -shm. So give it the final path. A `close` without `finish` leaves nothing. */
    RECORDER_CONVERT,
};

struct recorder_options {
    const char *path;
    enum recorder_mode mode;
    bool may_replace;   /* a new file may take the place of one that no tacho is writing */
    uint64_t keep_ms;   /* 0 for no limit */
    uint64_t max_bytes; /* likewise */
    bool *is_whole;     /* if not NULL, is told at the end of a live run whether nothing was lost */
};

/* The options must outlive the plan. */
struct sink_plan recorder_plan(const struct recorder_options *options);

/* Checks the map `history`, which may be NULL. False if it asks for none, or has mistakes. */
bool recorder_plan_read(struct settings *settings, const struct setting *map,
                        struct sink_plan *plan);
