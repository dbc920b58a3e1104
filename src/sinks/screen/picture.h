/* Lays a chronicle out as lines that fit a window. It knows no terminal, and moves no cursor. */
#pragma once
#include "os/terminal.h"
#include "sinks/print/ranking.h"
#include "sinks/screen/chronicle.h"

struct picture {
    const struct chronicle *chronicle;
    struct ranking *ranking;   /* if not NULL, only its highest are shown; it is overwritten */
    struct terminal_size size; /* all of it may be used */
    struct terminal_traits traits;
    bool has_colour;
    const char *line_end;
    const char *const *notes; /* for its foot, where there is room; the newest last */
    size_t note_count;
};

void picture_add(struct buffer *out, const struct picture *picture);
