/* A recording's file, open for writing: its tables, its transactions and its limits. It belongs to
 * one thread at a time, and every call can block. Errors do not name the file. */
#pragma once
#include "history/claim.h"
#include "history/database.h"
#include "history/pack.h"
#include "history/sealer.h"

struct store_options {
    const char *path;
    bool may_go_on;   /* with a recording that is there */
    bool may_replace; /* else, any plain file */
    bool is_bulk;     /* nobody sees it before store_finish */
};

struct store_limits {
    uint64_t keep_ms; /* 0 for no limit */
    uint64_t max_bytes;
};

/* Start one as `{0}`. */
struct store {
    bool is_open;
    bool is_refused;    /* after a failure to open: waiting will not help */
    int64_t next_round; /* the number after the last that was in the file when it was opened */

    /* Private. */
    struct claim claim;
    struct database database;
    struct sealer sealer;
    bool is_bulk;
};

bool store_open(struct store *store, const struct store_options *options, struct error *err);
/* Leaves one file, unless it is being read. Then close it. */
bool store_finish(struct store *store, struct error *err);
void store_close(struct store *store);
/* Whether the file was deleted or renamed since it was opened. */
bool store_has_moved(struct store *store);

struct store_write {
    struct draft *draft;
    int64_t first_round; /* the number of the draft's */
    bool is_whole;       /* it replaces what was written of the draft; else it follows on that */
    struct store_limits limits;
    int64_t now_ns; /* from which age is measured */
    uint64_t bytes; /* is set to the chunk's size */
};

/* Writes a chunk and drops what is past the limits, wholly and for good, or not at all. */
bool store_write(struct store *store, struct packer *packer, struct store_write *write,
                 struct error *err);

/* The most that a draft should grow, for a file to stay within this size. */
uint64_t store_chunk_bytes(uint64_t max_bytes);
