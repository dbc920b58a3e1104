/* The lines of a .counters file: one counter path each, among blank lines and # comments.
 * Start one as `{content}`, with lines that end in "\n". */
#pragma once
#include "base/text.h"

struct counters_file {
    struct text rest;
    unsigned line; /* of the path that was last given */
};

/* The next path, trimmed and without its double quotes, but not yet parsed. False at the end. */
bool counters_file_next(struct counters_file *file, struct text *path);
