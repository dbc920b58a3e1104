/* A source of frames, and the list of those that this system has.
 *
 * A source is the unit of failure: one that fails or hangs costs only its own objects. */
#pragma once
#include "config/options.h"
#include "model/reading.h"

/* The ways to Windows' counters, the best first. */
enum provider { PROVIDER_REGISTRY, PROVIDER_PDH, PROVIDER_NATIVE, PROVIDER_AUTO };

struct synthetic;

/* The top-level settings that are for sources. One config serves a mixed fleet, so each system
 * accepts them all. */
struct source_options {
    const char *proc_root;             /* never NULL */
    int provider;                      /* an enum provider; it means nothing on Linux */
    const struct synthetic *synthetic; /* a list */
};

extern const struct option_def source_option_defs[];
extern const struct source_options source_defaults;

bool source_options_equal(const struct source_options *a, const struct source_options *b);

enum { SOURCE_CLOSE_MS = 400 };

/* When a reload leaves no path for a source, it is read once more. So one that works between its
 * reads learns that it should stop. */
struct source_class {
    const char *name; /* in messages, and as its instance of `Tacho Source`: "process" */
    /* Its objects, ended by NULL. It is opened and read only while a path asks for one of them.
     * NULL if it finds its objects at run time; see may_have. */
    const struct schema *const *schemas;

    /* On the loop, so it must not block: files are opened by the first read. Copies what it keeps
     * of the options. */
    void *(*open)(const struct source_options *options, struct error *err);
    /* On a worker, one call at a time. False when it has nothing at all to give; it is then tried
     * again later. A part that fails is a reading_problem. A steady read allocates nothing. */
    bool (*read)(void *source, struct reading *reading, struct error *err);
    /* On the loop, never during a read. It waits only for threads of its own to detach from what
     * they watch, and for SOURCE_CLOSE_MS at most. */
    void (*close)(void *source);
    /* For a source without schemas: whether the path can select anything of it. Only such paths
     * have it opened and read. If NULL, all do. */
    bool (*may_have)(const struct source_options *options, struct path path);
    /* Reading it starts tracing, so `tacho doctor` leaves it to a check of the system's own. */
    bool has_own_check;
};

/* Ended by NULL. Their objects come out in this order. */
extern const struct source_class *const source_classes[];
