/* The folder in which outputs keep what their receivers have not taken. Its users take turns at it
 * on a worker, so the loop never waits for the disk. Loop thread only. */
#pragma once
#include "config/options.h"
#include "sinks/delivery/spool_folder.h"
#include "sinks/sink.h"

struct spool_options {
    const char *dir; /* NULL for no spool */
    uint64_t max_bytes;
};

extern const struct option_def spool_option_defs[];
extern const struct spool_options spool_defaults;

/* Copies the options, and opens the folder in the background; a failure is logged, once. NULL when
 * out of memory. */
struct spool *spool_open(const struct spool_options *options, const struct sink_context *context);
/* It frees itself when the last user has left, and keeps the loop running until then, but only for
 * a little longer than SINK_FLUSH_MS. Accepts NULL. */
void spool_close(struct spool *spool);

const char *spool_dir(const struct spool *spool);
void spool_set_max(struct spool *spool, uint64_t max_bytes);

struct spool_user {
    uint64_t key;
    /* On a worker. Not called if the folder cannot be opened. */
    void (*work)(void *context, struct spool_folder *folder);
    /* Afterwards, on the loop. May ask again, or leave. */
    void (*done)(void *context, bool has_worked);
    void *context;

    /* Private. */
    struct spool_user *next;
    uint64_t ticket; /* 0 unless it waits for a turn */
};

/* A user gets no turn while one with the same key that joined earlier is still there. */
void spool_join(struct spool *spool, struct spool_user *user);
/* Neither of these may be called between asking and `done`. */
void spool_ask(struct spool *spool, struct spool_user *user);
void spool_leave(struct spool *spool, struct spool_user *user);
