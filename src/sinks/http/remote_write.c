/* A batch is a WriteRequest, compressed as a Snappy part, so a queue holds several times as many.
 * Requests end to end are one request, with each series' samples still in order. */
#include "sinks/http/remote_write.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/utf8.h"
#include "formats/protobuf.h"
#include "formats/snappy.h"
#include "sinks/http/feed.h"

#include <stdlib.h>

/* The fields of prompb's messages. */
enum { REQUEST_SERIES = 1 };
enum { SERIES_LABEL = 1, SERIES_SAMPLE = 2 };
enum { LABEL_NAME = 1, LABEL_VALUE = 2 };
enum { SAMPLE_VALUE = 1, SAMPLE_TIME_MS = 2 };

enum { MAX_JOINED_SIZE = 128 << 10, MAX_RENAMED_SIZE = 2 * FEED_MAX_LABEL_NAME };

#define STALE_MARKER UINT64_C(0x7FF0000000000002)

struct remote_write {
    struct feed feed; /* first, since the table's context is its address */
    struct buffer packed;
    struct metric_label *labels; /* of the metric being encoded */
    size_t label_capacity;
};

static int compare_names(const void *a, const void *b)
{
    const struct metric_label *first = a;
    const struct metric_label *second = b;

    return text_compare(first->name, second->name);
}

/* As a scrape does with a metric's own label that has the name of one of the target's. */
static bool rename_label(struct metric_label *label, struct metric_labels all,
                         char storage[MAX_RENAMED_SIZE])
{
    const struct text prefix = TEXT_OF("exported_");
    char *end = storage + MAX_RENAMED_SIZE;
    struct text name = {memcpy(end - label->name.size, label->name.data, label->name.size),
                        label->name.size};

    while (feed_find_label(all, name)) {
        name.size += prefix.size;
        if (name.size > MAX_RENAMED_SIZE)
            return false;
        name.data = memcpy(end - name.size, prefix.data, prefix.size);
    }
    label->name = name;
    return true;
}

static void add_label(struct buffer *encoded, struct metric_label label)
{
    size_t start = protobuf_begin(encoded, SERIES_LABEL);

    protobuf_add_text(encoded, LABEL_NAME, label.name);
    protobuf_add_text(encoded, LABEL_VALUE, label.value);
    protobuf_end(encoded, start);
}

/* Puts the origin's labels in place of the table's `host`. Zero when that cannot be done. */
static size_t gather_labels(struct remote_write *self, struct metric_labels own,
                            char renamed[FEED_MAX_ORIGIN_LABELS][MAX_RENAMED_SIZE])
{
    const struct metric_label defaults[] = {{TEXT_OF("instance")},
                                            {TEXT_OF("job"), TEXT_OF("tacho")}};
    const struct metric_label *host = feed_find_label(own, TEXT_OF("host"));

    /* One more, for the name. */
    if (!ARRAY_RESERVE(self->labels, self->label_capacity, FEED_MAX_ORIGIN_LABELS + own.count + 1))
        return 0;

    struct metric_label *labels = self->labels;
    size_t count = feed_origin_labels(&self->feed, host ? host->value : (struct text){0},
                                      (struct metric_labels){defaults, COUNT_OF(defaults)}, labels);
    const struct metric_labels origin = {labels, count};

    for (size_t i = 0; i < own.count; i++) {
        if (&own.items[i] != host)
            labels[count++] = own.items[i];
    }
    for (size_t i = origin.count; i < count; i++) {
        if (feed_find_label(origin, labels[i].name) &&
            !rename_label(&labels[i], (struct metric_labels){labels, count}, *renamed++))
            return 0;
    }
    return count;
}

static void encode_labels(void *context, struct buffer *encoded, const struct metric_family *family,
                          struct metric_labels own)
{
    struct remote_write *self = context;
    char renamed[FEED_MAX_ORIGIN_LABELS][MAX_RENAMED_SIZE];
    size_t count = gather_labels(self, own, renamed);
    struct metric_label *labels = self->labels;

    if (count == 0) {
        encoded->failed = true;
        return;
    }
    qsort(labels, count, sizeof *labels, compare_names);
    feed_add_title(&self->feed, encoded, family->name, (struct metric_labels){labels, count});

    /* A capital sorts before it. */
    labels[count++] = (struct metric_label){TEXT_OF("__name__"), text_from(family->name)};
    qsort(labels, count, sizeof *labels, compare_names);
    for (size_t i = 0; i < count; i++)
        add_label(encoded, labels[i]);
}

static void add_series(struct feed *feed, const struct metric *metric)
{
    struct buffer *batch = &feed->batch;
    size_t series = protobuf_begin(batch, REQUEST_SERIES);

    buffer_add(batch, feed_encoded(feed, metric));

    size_t sample = protobuf_begin(batch, SERIES_SAMPLE);
    if (metric->state == METRIC_ENDED)
        protobuf_add_fixed64(batch, SAMPLE_VALUE, STALE_MARKER);
    else
        protobuf_add_double(batch, SAMPLE_VALUE, metric->value);
    protobuf_add_varint(batch, SAMPLE_TIME_MS, (uint64_t)(feed->time_ns / NS_PER_MS));
    protobuf_end(batch, sample);
    protobuf_end(batch, series);
    feed->batch_values++;
    if (feed->echo)
        feed_echo(feed, metric, "");
}

static void emit(struct remote_write *self)
{
    buffer_truncate(&self->packed, 0);
    snappy_add_part(&self->packed, bytes_from_text(buffer_text(&self->feed.batch)));
    feed_emit(&self->feed, &self->packed);
}

static void encode_round(void *encoder, const struct round *round)
{
    struct remote_write *self = encoder;
    struct feed *feed = &self->feed;

    feed_begin(feed, round);
    for (const struct metric_family *family = metric_table_families(feed->table); family;
         family = family->next) {
        for (const struct metric *metric = family->first; metric; metric = metric->next) {
            if (metric->state != METRIC_KEPT)
                add_series(feed, metric);
            if (feed->batch.size >= HTTP_BATCH_SIZE)
                emit(self);
        }
    }
    emit(self);
}

/* No series is marked stale here. Prometheus does not do so either when it stops, and so a restart
 * leaves no hole, and the values of a short run can still be asked for. */
static void close_encoder(void *encoder)
{
    struct remote_write *self = encoder;

    feed_release(&self->feed);
    buffer_release(&self->packed);
    free(self->labels);
    free(self);
}

static void *open_encoder(const void *options, struct http_sink *sink, struct log *log,
                          const char *name)
{
    struct remote_write *self = calloc(1, sizeof *self);

    if (!self)
        return NULL;
    self->packed.limit = FEED_MAX_BATCH_SIZE;
    if (feed_init(&self->feed,
                  &(struct feed_setup){options, sink, log, name, .has_host_label = true,
                                       .encode = encode_labels}))
        return self;
    close_encoder(self);
    return NULL;
}

static bool is_label_name(const char *name)
{
    if (strncmp(name, "__", 2) == 0 || (*name >= '0' && *name <= '9'))
        return false;
    while (*name == '_' || utf8_is_ascii_alphanumeric((uint8_t)*name))
        name++;
    return *name == '\0';
}

static bool check_options(void *options, struct settings *settings,
                          const struct destination *destination, const char **url)
{
    const struct setting *labels = ((const struct feed_options *)options)->labels;
    bool is_right = feed_options_check(options, settings, destination, url);

    for (const struct setting *label = labels ? labels->first : NULL; label; label = label->next) {
        if (!is_label_name(label->key))
            is_right =
                settings_mistake(settings, label->origin,
                                 "labels: '%.*s' is no name in Prometheus; expected letters, "
                                 "digits and _, and neither a digit nor __ at the start",
                                 FEED_MAX_LABEL_NAME, label->key);
    }
    return is_right;
}

static struct verdict judge(const struct hearing *hearing)
{
    unsigned status = hearing->reply->status;

    if (status / 100 == 2)
        return (struct verdict){VERDICT_DELIVERED};
    return (struct verdict){status / 100 == 5 || status == 429 ? VERDICT_RETRY : VERDICT_REFUSED};
}

const struct http_protocol remote_write_protocol = {
    .rules = {.headers = "Content-Type: application/x-protobuf\r\n"
                         "Content-Encoding: snappy\r\n"
                         "X-Prometheus-Remote-Write-Version: 0.1.0\r\n",
              .max_joined_size = MAX_JOINED_SIZE,
              .compress = snappy_join,
              .judge = judge},
    .path = "/api/v1/write",
    .options = feed_option_defs,
    .options_size = sizeof(struct feed_options),
    .check = check_options,
    .open = open_encoder,
    .encode = encode_round,
    .close = close_encoder,
};
