/* The checks of `tacho doctor`. They change no setting, and any of them can block for ever: run
 * each on a worker, under a deadline. */
#pragma once
#include "sources/findings.h"
#include "sources/source.h"

struct check {
    const char *subject;
    void (*run)(const struct source_options *options, struct findings *findings);
};

/* This system's own, ended by a row without a subject. */
extern const struct check system_checks[];

/* Reads all that a source has, once, and says how that went. */
void diagnose_source(const struct source_class *source_class, const struct source_options *options,
                     const char *subject, struct findings *findings);

/* --- For checks ----------------------------------------------------------------------------- */

/* A source that is read by hand. */
struct trial {
    const struct source_class *source_class;
    void *source;
    struct selection *selection;
    struct reading *reading;
};

/* Opens it and reads the paths, which end with NULL. Close it even after a failure. */
bool trial_open(struct trial *trial, const struct source_class *source_class,
                const struct source_options *options, const char *const *paths, struct error *err);
bool trial_read_again(struct trial *trial, struct error *err);
void trial_close(struct trial *trial);
