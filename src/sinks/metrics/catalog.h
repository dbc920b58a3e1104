/* The families of one table, and which of them each counter makes. A counter is named once, and
 * keeps its names for as long as the catalog lives. */
#pragma once
#include "base/log.h"
#include "sinks/metrics/form.h"

enum {
    CATALOG_MAX_COUNTERS = 50000,
};

struct listing {
    size_t count;
    struct listed {
        struct metric_family *family;
        struct recipe recipe;
    } metrics[FORM_MAX_PARTS];
};

struct catalog;

/* Borrows the log, and the subject that starts its messages. NULL when out of memory. */
struct catalog *catalog_new(enum metric_names names, struct log *log, const char *subject);
void catalog_free(struct catalog *catalog);

/* Valid as long as the catalog. A default name that another counter has taken gets a number, as in
 * `_2_total`, which is logged. NULL past the limit, or when out of memory. */
const struct listing *catalog_find(struct catalog *catalog, const struct schema *schema,
                                   const struct counter_def *counter);
/* The first, in the order in which they were made; or NULL. */
struct metric_family *catalog_families(const struct catalog *catalog);
