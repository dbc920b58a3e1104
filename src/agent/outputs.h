/* The sinks that are open. Start as `{.context = …}`. Loop thread only. */
#pragma once
#include "sinks/delivery/spool.h"

enum { OUTPUTS_MAX = 32 };

struct output {
    const struct sink_plan *plan;
    void *sink;
    uint64_t serial;    /* from 1; tells it from another of the same name */
    uint64_t spool_key; /* 0 without a spool */
};

struct outputs {
    struct sink_context context;
    struct output open[OUTPUTS_MAX];
    size_t count;
    uint64_t last_serial;
};

struct output_health {
    const char *name;
    uint64_t serial;
    struct sink_health sink;
};

/* Makes these the open sinks; they must live until the next change. A sink whose plan is the same
 * as before stays open, with its queue, unless its files in the spool move. The spool's options may
 * be NULL. On failure nothing changes. */
bool outputs_change(struct outputs *outputs, const struct sink_plan *plans, size_t count,
                    const struct spool_options *spool_options, struct error *err);
/* Run the loop afterwards, so that they can flush. */
void outputs_close(struct outputs *outputs);

/* Gives the priming read to those that want it. */
void outputs_prime(struct outputs *outputs, const struct round *round);
/* False if the run cannot go on. */
bool outputs_send(struct outputs *outputs, const struct round *round, struct error *err);
/* After the last round, if all were given. False if a file could not be completed. */
bool outputs_finish(struct outputs *outputs, struct error *err);
/* Walks those that have a receiver. Start with *position at 0. */
bool outputs_next_health(const struct outputs *outputs, size_t *position,
                         struct output_health *health);
