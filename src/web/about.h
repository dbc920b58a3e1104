/* What the API's `info` says. Any thread. */
#pragma once
#include "web/archive.h"

enum about_mode { ABOUT_RUN, ABOUT_VIEW, ABOUT_FILE, ABOUT_REPORT };

struct about {
    enum about_mode mode;
    const char *title; /* this machine's name, or the file's */
    int64_t started_ns;
    uint64_t interval_ms; /* 0 for a file */
    struct text warnings; /* each ended by \n */
};

/* Adds the JSON object. It opens the recording, so it can block; one that cannot be read is a
 * warning. */
void about_add(struct buffer *json, const struct about *about, const struct archive *archive);
