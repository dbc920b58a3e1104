/* One call's reading of an archive's recording, within that call's limits. The first failure is
 * kept in its error, and ends the scan that is under way. */
#pragma once
#include "history/history.h"
#include "web/archive.h"

struct visit {
    struct history *history; /* NULL if there is nothing to read */
    bool has_failed;

    /* Private. */
    struct archive_limits limits;
    struct archive_error *err;
    size_t used_bytes;
};

/* It must not move until it is closed, which it must be either way. */
bool visit_open(struct visit *visit, const struct archive *archive, struct archive_limits limits,
                struct archive_error *err);
/* Whether all went well, with the answer too. */
bool visit_close(struct visit *visit, const struct buffer *json);

/* Each gives false if it has failed, now or before. */

/* Looks at the clock, and at the flag to stop. */
bool visit_check(struct visit *visit);
/* Counts memory against the limit. */
bool visit_charge(struct visit *visit, size_t bytes);
bool visit_fail(struct visit *visit, enum archive_blame blame, const char *cause);
bool visit_scan(struct visit *visit, const struct history_scan *scan);
/* As history_walk_series, over all of it. */
bool visit_walk_series(struct visit *visit,
                       bool (*take)(void *context, const struct series *series), void *context);
