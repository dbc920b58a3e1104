/* Follows rounds, and holds the metrics that their samples make. Each output has its own.
 *
 * A metric is its family and its labels, so it goes on through a reload, and when another series
 * takes over its name. A steady round allocates nothing. Loop thread only. */
#pragma once
#include "base/buffer.h"
#include "base/log.h"
#include "model/round.h"
#include "sinks/metrics/metric.h"

struct metric_table_setup {
    enum metric_names names;
    bool has_host_label; /* gives each metric the label `host` */
    /* Writes metric.encoded, once for each metric. */
    void (*encode)(void *context, struct buffer *encoded, const struct metric_family *family,
                   struct metric_labels labels);
    void *context;
    struct log *log;
    const char *subject; /* starts its messages; borrowed */
};

struct metric_counts {
    size_t fresh; /* metrics in each state, now */
    size_t kept;
    size_t ended;
    uint64_t changes; /* grows whenever a metric starts or ends */
    uint64_t dropped; /* values so far that had no name of their own, or no room */
};

struct metric_table;

/* NULL when out of memory. */
struct metric_table *metric_table_new(const struct metric_table_setup *setup);
void metric_table_free(struct metric_table *table);

/* Give it every round. */
void metric_table_update(struct metric_table *table, const struct round *round);

/* The first family, or NULL. Families and hosts live as long as the table; metrics until the next
 * update. */
const struct metric_family *metric_table_families(const struct metric_table *table);
struct metric_counts metric_table_counts(const struct metric_table *table);
