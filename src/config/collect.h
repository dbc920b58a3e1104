/* From the `collect` and `exclude` lists to a selection. */
#pragma once
#include "config/settings.h"
#include "model/selection.h"

#define COLLECT_MIN_INTERVAL_MS UINT64_C(100)
#define COLLECT_MAX_INTERVAL_MS (UINT64_C(7) * 24 * 60 * 60 * 1000)
#define COLLECT_MAX_DURATION_MS (UINT64_C(3650) * 24 * 60 * 60 * 1000)

struct collect {
    const struct setting *entries;    /* the first item of `collect`, or NULL */
    const struct setting *exclusions; /* the first item of `exclude`, or NULL */
    uint64_t interval_ms;             /* for entries that give none */
    const char *default_set;          /* with no entries and no mistakes; NULL selects all */
    /* The names that this machine goes by, ended by NULL. A path with one of them, or with
     * `localhost` or `.`, loses its host, and one with any other is a mistake. NULL keeps hosts as
     * they are, to select within a file. */
    const char *const *local_names;
};

/* Reads the files and sets that the entries name, so it can block. What is wrong is recorded as
 * mistakes, and the rest is still selected. NULL only when out of memory. */
struct selection *collect_selection(struct settings *settings, const struct collect *collect);
