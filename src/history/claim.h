/* The right to write a recording: its names, its lock, and the care that nothing else is
 * overwritten. Every call can block. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <uv.h>

/* Start one as `{0}`. */
struct claim {
    struct buffer path;       /* with links followed */
    struct buffer draft_path; /* where a new file is made; nothing is there at first */
    bool is_there;            /* a recording is at the path, and not nothing or an empty file */
    bool is_disk_full;        /* after a failure */

    /* Private. */
    struct buffer lock_path;
    uv_file lock;
    bool is_locked;
    bool owns_draft;
};

/* Fails if another writer has the file, or if it is no recording. Release it either way. */
bool claim_take(struct claim *claim, const char *path, struct error *err);
/* Puts the draft, which is closed, in the file's place. */
bool claim_publish(struct claim *claim, struct error *err);
/* Also removes a draft. It can be taken again. */
void claim_release(struct claim *claim);
