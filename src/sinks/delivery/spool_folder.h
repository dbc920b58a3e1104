/* A spool's folder: for each output's key, a run of files that hold its batches by position (see
 * spool_format.h). Every call can block. It belongs to one thread at a time. */
#pragma once
#include "base/error.h"
#include "sinks/delivery/backlog.h"

enum {
    SPOOL_MAX_KEYS = 64,    /* in use at one time */
    SPOOL_ORPHAN_DAYS = 7,  /* how long a file is kept that no output asks for */
    SPOOL_MAX_FILES = 16384 /* the oldest give way, as they do for room */
};

struct spool_rules {
    uint64_t max_bytes;            /* for all files together */
    uint64_t keys[SPOOL_MAX_KEYS]; /* those in use; the files of others are orphans */
    size_t key_count;
};

/* The positions that a key's files hold and that are not yet delivered. */
struct spool_span {
    uint64_t first, end;
};

struct spool_folder;

/* Creates and locks the folder. If it finds a file that it cannot use, it says so in `remark`;
 * else that is empty. The rules are borrowed, and may change between calls. */
struct spool_folder *spool_folder_open(const char *path, const struct spool_rules *rules,
                                       struct error *remark, struct error *err);
void spool_folder_close(struct spool_folder *folder);

/* Without files, it is empty and lies at the lowest position that may be appended at. */
struct spool_span spool_folder_span(const struct spool_folder *folder, uint64_t key);

/* Writes a list of batches from *end on, and moves that past those that were written. To make room
 * it removes orphans first, and then the oldest files of the key that has the most. */
bool spool_folder_append(struct spool_folder *folder, uint64_t key, uint64_t *end,
                         const struct batch *oldest, struct error *err);
/* Adds the batches from *position to the end of its file, each with its spool_end, and moves the
 * position there. That happens even if some are lost, which gives false. */
bool spool_folder_load(struct spool_folder *folder, uint64_t key, uint64_t *position,
                       struct backlog *batches, struct error *err);
/* All before the position is delivered. */
bool spool_folder_release(struct spool_folder *folder, uint64_t key, uint64_t position,
                          struct error *err);
/* Removes the orphans that are too old at this time, and what the rules leave no room for. */
bool spool_folder_tidy(struct spool_folder *folder, int64_t time_ns, struct error *err);
