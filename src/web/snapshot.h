/* A table's metrics at one moment, in a form that another thread can write out as Prometheus' text
 * or as OpenMetrics. Start one as `{0}`. */
#pragma once
#include "sinks/metrics/metric_table.h"

#define SNAPSHOT_MAX_TEXT_BYTES ((size_t)1 << 30)

enum exposition { EXPOSITION_TEXT, EXPOSITION_OPENMETRICS, EXPOSITION_COUNT };

struct snapshot {
    size_t metric_count;

    /* Private. */
    uint64_t changes;    /* the table's, when the texts were copied; 0 if they never were */
    struct buffer texts; /* of each family: its name, its help, and its metrics' */
    struct snapshot_family *families;
    size_t family_count;
    size_t family_capacity;
    struct snapshot_metric *metrics;
    size_t metric_capacity;
};

/* The `encode` that the table must have. */
void snapshot_encode(void *context, struct buffer *encoded, const struct metric_family *family,
                     struct metric_labels labels);

/* Copies the values, and the names only if they have changed since the last call, which must have
 * been for the same table. When out of memory it gives false, and the snapshot is empty. */
bool snapshot_take(struct snapshot *snapshot, const struct metric_table *table);
/* Frees the memory. It is empty, and can take any table. */
void snapshot_release(struct snapshot *snapshot);

/* Takes the text out of the buffer, so that the whole is never in memory. */
typedef void snapshot_drain(void *context, struct buffer *text);

/* Adds the exposition. If there is a drain, it is called every 16 KB or so, but not at the end. */
void snapshot_write(const struct snapshot *snapshot, enum exposition exposition,
                    struct buffer *text, snapshot_drain *drain, void *context);
