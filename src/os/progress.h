/* A bar on standard error for work that turns out to be long. It shows only on a terminal, and
 * leaves nothing behind. Loop thread only. */
#pragma once
#include "base/log.h"

#include <stdbool.h>
#include <stdint.h>

/* Private. `{0}` shows nothing, and may be updated and ended. */
struct progress {
    struct log *log;
    struct log former;
    uint64_t total_bytes;
    uint64_t start_ns;
    uint64_t next_draw_ns;
    int drawn_columns;
};

/* The total is 0 if it is not known. Until the end, the log's lines wipe the bar first, and the
 * struct must not move. Work that prints as it goes gets no bar if that goes to a terminal too. */
void progress_start(struct progress *progress, struct log *log, uint64_t total_bytes, bool prints);
/* Cheap enough for every row. */
void progress_update(struct progress *progress, uint64_t done_bytes);
void progress_end(struct progress *progress);
