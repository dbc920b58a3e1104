/* What remote write and OTLP share: their options, the table of metrics, a clock that never goes
 * back, the batch being filled, and the lines of a dry run. */
#pragma once
#include "base/fault.h"
#include "sinks/http/http_sink.h"
#include "sinks/metrics/metric_table.h"

enum {
    FEED_MAX_LABELS = 32, /* in the option */
    FEED_MAX_LABEL_NAME = 128,
    FEED_MAX_LABEL_VALUE = 1024,
    FEED_MAX_DEFAULT_LABELS = 4,
    FEED_MAX_ORIGIN_LABELS = FEED_MAX_LABELS + FEED_MAX_DEFAULT_LABELS,
    FEED_MAX_BATCH_SIZE = 4 * HTTP_BATCH_SIZE, /* a full one, and the metric that overfills it */
};

struct feed_options {
    int names; /* an enum metric_names */
    const struct setting *labels;
};

extern const struct option_def feed_option_defs[];

/* A scheme's `read`. An output without `names` takes that from the top of the settings. */
bool feed_read(const void *http_protocol, struct settings *settings,
               const struct destination *destination, struct sink_plan *plan);
/* A protocol's `check`. */
bool feed_options_check(void *options, struct settings *settings,
                        const struct destination *destination, const char **url);

struct feed_setup {
    const struct feed_options *options;
    struct http_sink *sink;
    struct log *log;
    const char *name;
    /* Both as the table's. The context is the feed, and the text starts with feed_add_title. */
    bool has_host_label;
    void (*encode)(void *feed, struct buffer *encoded, const struct metric_family *family,
                   struct metric_labels labels);
};

struct feed {
    struct http_sink *sink;
    struct metric_table *table;
    FILE *echo;
    int64_t time_ns; /* of this round: in a later millisecond than that of the last */
    struct buffer batch;
    uint32_t batch_values;

    /* Private. */
    struct log *log;
    const char *name;
    struct metric_label labels[FEED_MAX_LABELS];
    size_t label_count;
    struct buffer label_texts;
    struct buffer host;
    struct buffer line;
    uint64_t table_dropped;
    struct fault clock_fault;
};

/* The feed starts zeroed, and must not move. False when out of memory; release it either way. */
bool feed_init(struct feed *feed, const struct feed_setup *setup);
void feed_release(struct feed *feed);

/* Updates the table and the time. */
void feed_begin(struct feed *feed, const struct round *round);
/* Hands over what the batch has become, and empties the batch. If either buffer has failed, the
 * values are counted as dropped. */
void feed_emit(struct feed *feed, const struct buffer *packed);

/* NULL if there is none of that name. */
const struct metric_label *feed_find_label(struct metric_labels labels, struct text name);
/* The labels that say where metrics come from: the option's, and each default that it does not
 * replace. A default without a value gets the host. Valid until the next call. */
size_t feed_origin_labels(struct feed *feed, struct text host, struct metric_labels defaults,
                          struct metric_label out[FEED_MAX_ORIGIN_LABELS]);

/* Keeps `name{labels}` for feed_echo, if there is an echo. */
void feed_add_title(const struct feed *feed, struct buffer *encoded, const char *name,
                    struct metric_labels labels);
/* What the encoder wrote after the title. */
struct text feed_encoded(const struct feed *feed, const struct metric *metric);
/* Both print one line. The first has the title, the value or `stale`, the time, and the remark. */
void feed_echo(struct feed *feed, const struct metric *metric, const char *remark);
void feed_echo_labels(struct feed *feed, const char *name, struct metric_labels labels);
