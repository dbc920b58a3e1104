/* Reads a recording, which may be written meanwhile and may be a stranger's. It belongs to one
 * thread at a time, and every call can block. docs/recording-format.md describes the file. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"
#include "model/round.h"

enum {
    HISTORY_HEAD_SIZE = 72,
    HISTORY_MAX_LISTED = 4000000, /* series of one history_walk_series */
};

struct history;

/* Whether a file that starts with these HISTORY_HEAD_SIZE bytes is a recording, of any version. */
bool history_is_head(struct bytes head);

struct history *history_open(const char *path, struct error *err);
/* For a recording that came through a pipe. The bytes are copied. */
struct history *history_open_bytes(const char *name, struct bytes bytes, struct error *err);
/* Accepts NULL. */
void history_close(struct history *history);

/* Damage fails no call: what is whole is given, and the listener is told of the rest. */
void history_on_damage(struct history *history,
                       void (*listener)(void *context, const struct error *cause), void *context);

/* The scans and walks of series ask before each chunk. False ends them, and is no failure. */
void history_on_chunk(struct history *history, bool (*may_go_on)(void *context), void *context);

struct history_extent {
    int64_t first_ns; /* the earliest round and the latest; both 0 if there is none */
    int64_t last_ns;
    uint64_t rounds; /* with the reads that primed the rates */
};

/* Both are cheap: they read no chunk. Each host is visited once. */
bool history_extent(struct history *history, struct history_extent *extent, struct error *err);
bool history_walk_hosts(struct history *history, void (*visit)(void *context, const char *host),
                        void *context, struct error *err);

/* In what follows, a series is valid during the call that is given it, and its host, schema and
 * counter until the history is closed. Its `serial` is a hash of its host, object, instance name,
 * labels and counter, so it is the same in every chunk. Its slot and interval mean nothing. */

/* Visits once each series of the chunks that reach into the range, until visit gives false. */
bool history_walk_series(struct history *history, int64_t since_ns, int64_t until_ns,
                         bool (*visit)(void *context, const struct series *series), void *context,
                         struct error *err);

/* Cooked values as `watch` shows them: finite, without gaps, and without the priming reads. They
 * are in the order of recording, which is that of time unless the clock was set back. */
struct history_values {
    const int64_t *times_ns;
    const double *values;
    size_t count; /* never 0 */
};

/* Of such values. */
struct history_summary {
    int64_t first_ns; /* the chunk's, cut to the range: the values lie within, ends included */
    int64_t last_ns;
    uint64_t count; /* never 0 */
    double sum;
    double minimum;
    double maximum;
    uint64_t longest_step_ns; /* no stretch from first to last without a value is longer */
};

/* Goes chunk by chunk, and within each series by series. A name that passed from one process to
 * another comes twice in that chunk. Either `on_` may be NULL; they give false to stop early. */
struct history_scan {
    int64_t since_ns; /* inclusive */
    int64_t until_ns; /* exclusive */
    /* Asked in every chunk, before anything of the series is read. NULL accepts all. */
    bool (*accepts)(void *context, const struct series *series);
    bool (*on_values)(void *context, const struct series *series,
                      const struct history_values *values);
    /* Unpacks nothing, but for a chunk that lies partly outside the range. */
    bool (*on_summary)(void *context, const struct series *series,
                       const struct history_summary *summary);
    /* With both, this says whether the summary will do. Its figures are still the whole chunk's. */
    bool (*wants_summary)(void *context, const struct series *series,
                          const struct history_summary *summary);
    void *context;
    /* May be NULL. A chunk that is not wanted costs next to nothing. */
    bool (*wants_chunk)(void *context, int64_t first_ns, int64_t last_ns);
};

/* Gives what was in the file when it began. No lock is held while an `on_` runs. */
bool history_scan(struct history *history, const struct history_scan *scan, struct error *err);
