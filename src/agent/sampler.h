/* Makes rounds of this machine: asks the sources when paths are due, waits for them up to a
 * deadline, and cooks what they gave. Loop thread only.
 *
 * A source that misses the deadline costs only its own values; its answer joins the round that is
 * under way when it comes, or else makes a small one of its own. */
#pragma once
#include "agent/health.h"
#include "agent/survey.h"
#include "sources/source.h"

struct sampling {
    struct round round;
    bool is_priming; /* the first read, which gives rates something to start from */
    bool is_counted; /* the shortest interval was due */
    const struct survey *survey;
};

struct sampler_setup {
    uv_loop_t *loop;
    struct workers *workers;
    struct log *log;
    const struct outputs *outputs; /* for their health */
    bool is_single_read; /* only the priming read matters, so wait long for slow sources */
    /* May close the sampler. */
    void (*on_sampling)(void *context, const struct sampling *sampling);
    void *context;
};

struct sampler;

/* Starts the priming read. The options must live until sampler_select gives others. */
struct sampler *sampler_open(const struct sampler_setup *setup, const char *host,
                             const struct source_options *options, struct selection *selection,
                             struct error *err);
/* A round that is under way is dropped. Accepts NULL. */
void sampler_close(struct sampler *sampler);

/* Closes `former`, which may be NULL, and takes its place. Call it straight after opening. */
void sampler_succeed(struct sampler *sampler, struct sampler *former);

/* Changes the selection from the next round on, which has every interval due. Rounds keep their
 * pace, and rates go on without a gap. The options must equal the former ones. */
void sampler_select(struct sampler *sampler, const struct source_options *options,
                    struct selection *selection);
/* For a sampler of single reads: starts another, unless one is under way. */
void sampler_read_again(struct sampler *sampler);
bool sampler_is_in_round(const struct sampler *sampler);

/* As of the last round. Both are valid until the loop goes on. */
const struct survey *sampler_survey(struct sampler *sampler);
const struct health *sampler_health(const struct sampler *sampler);
