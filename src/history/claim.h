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
    bool is_there;            /* a file is at the path, and not an empty one */
    bool is_disk_full;        /* after a failure */

    /* Private. */
    struct buffer lock_path;
    uv_file lock;
    bool is_locked;
    bool owns_draft;
};

enum claim_kind { CLAIM_RECORDING, CLAIM_ANY_FILE };

/* Fails if another writer has the file, or if it is not of the kind. Release it either way. */
bool claim_take(struct claim *claim, const char *path, enum claim_kind kind, struct error *err);
/* Puts the draft, which is closed, in the file's place. */
bool claim_publish(struct claim *claim, struct error *err);
/* Also removes a draft. It can be taken again. */
void claim_release(struct claim *claim);
