/* Where rounds go. Everything here is for the loop thread, and nothing blocks on a receiver. */
#pragma once
#include "base/fault.h"
#include "config/settings.h"
#include "model/round.h"
#include "os/workers.h"

#include <stdio.h>

/* The longest that a sink takes over closing. */
enum { SINK_FLUSH_MS = 1000 };

/* What a sink may use. It copies the struct; what that points to outlives it. */
struct sink_context {
    uv_loop_t *loop;
    struct workers *workers;
    struct log *log;
    FILE *echo;      /* if not NULL, the lines for a receiver are printed here too */
    bool is_dry_run; /* resolve nothing, connect to nothing, send nothing */
    bool is_reload;  /* rounds are under way, so opening must not block */
    /* The rounds come from a file, which waits while values are queued. So no queue has a limit
     * or an age, and datagrams are spaced out. */
    bool is_replay;
    struct spool *spool; /* or NULL */
    uint64_t spool_key;  /* of this output */
    struct agent *agent; /* opaque but to its web server; NULL unless the rounds are live */
};

/* For the object `Tacho Output`. Every value that a sink is given ends up in one of the three. */
struct sink_health {
    uint64_t values_sent;    /* so far: handed to the system */
    uint64_t values_dropped; /* so far */
    uint64_t values_queued;  /* now */
    uint64_t bytes_sent;
    uint64_t errors;
    const struct mishap *last_error; /* the sink's own, or NULL; it holds no secret */

    /* For a replay. */
    uint64_t values_held; /* those of the queued that wait for later rounds, or for `finish` */
    bool is_delivering;   /* something has yet to reach the receiver */
};

struct sink_class {
    /* Copies what it keeps of the options, whose type is the class's own. */
    void *(*open)(const void *options, const struct sink_context *context, struct error *err);
    /* False if the run cannot go on, as when standard output is closed. A receiver's troubles are
     * never that: the sink logs them, counts what they cost, and keeps trying. */
    bool (*send)(void *sink, const struct round *round, struct error *err);
    /* NULL for a sink that only prints. */
    struct sink_health (*health)(const void *sink);
    /* Delivers what is queued, for SINK_FLUSH_MS at most, and then frees the sink. It keeps the
     * loop running until then. */
    void (*close)(void *sink);
    /* May be NULL. Takes the read that primes the rates, which has raw values and is no round. */
    void (*prime)(void *sink, const struct round *round);
    /* May be NULL. Gives a sink that stays open through a reload the options of its new plan. */
    void (*renew)(void *sink, const void *options);
    /* May be NULL. Comes before `close` if all rounds of a file were given: completes a file that
     * must be whole or not there, or queues what is held back. */
    bool (*finish)(void *sink, struct error *err);
};

/* Whether a receiver takes each value's own time, as a replay needs. */
enum sink_timing { SINK_UNTIMED, SINK_TIMED, SINK_TIMED_UNCONFIRMED /* in datagrams */ };

/* A sink that has been checked and not yet opened. It lives as long as its settings. */
struct sink_plan {
    const struct sink_class *sink_class;
    const void *options;
    const char *name; /* for messages and `Tacho Output`, without options: statsd://host:8125 */
    const struct setting *entry; /* two plans with equal entries are the same */
    /* Empty unless what is sent itself says whose it is, and the name does not. A secret. */
    struct text account;
    enum sink_timing timing;
};

/* Checks one item of `send`: a URL, or a map with `url` and options. Resolves no name. Any thread.
 * False, with the mistakes recorded, when it is wrong. */
bool sink_plan_read(struct settings *settings, const struct setting *entry, struct sink_plan *plan);
