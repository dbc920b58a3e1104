/* A log that keeps what it is told, for the page to show. One thread at a time. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/log.h"

enum { TRANSCRIPT_MAX_BYTES = 16 << 10 }; /* one last line stands for further ones */

struct transcript {
    struct log log;
    struct error failure; /* the last error, or empty */

    /* Private. */
    struct buffer *lines;
    struct log *next;
    bool is_full;
};

/* Warnings and notes go to `lines`, each once and ended by \n; the caller releases that. If `next`
 * is not NULL, it is told all but the repeats. The transcript must not move. */
void transcript_start(struct transcript *transcript, struct buffer *lines, struct log *next);

/* Adds such lines as a JSON array. */
void transcript_add_json(struct buffer *json, struct text lines);
