/* A batch is an ExportMetricsServiceRequest with one host's metrics. Requests end to end are one
 * request. */
#include "sinks/http/otlp.h"

#include "base/calendar.h"
#include "formats/protobuf.h"
#include "sinks/http/feed.h"

#include <stdlib.h>

/* The fields of opentelemetry-proto's messages. */
enum { REQUEST_RESOURCE_METRICS = 1 };
enum { RESOURCE_METRICS_RESOURCE = 1, RESOURCE_METRICS_SCOPE_METRICS = 2 };
enum { RESOURCE_ATTRIBUTE = 1 };
enum { SCOPE_METRICS_SCOPE = 1, SCOPE_METRICS_METRIC = 2 };
enum { SCOPE_NAME = 1, SCOPE_VERSION = 2 };
enum { METRIC_NAME = 1, METRIC_DESCRIPTION = 2, METRIC_UNIT = 3 };
enum { METRIC_AS_GAUGE = 5, METRIC_AS_SUM = 7 };
enum { DATA_POINT = 1, SUM_TEMPORALITY = 2, SUM_IS_MONOTONIC = 3 };
enum { POINT_START_NS = 2, POINT_TIME_NS = 3, POINT_AS_DOUBLE = 4, POINT_ATTRIBUTE = 7 };
enum { ATTRIBUTE_KEY = 1, ATTRIBUTE_VALUE = 2, VALUE_AS_STRING = 1 };
enum { RESPONSE_PARTIAL_SUCCESS = 1, PARTIAL_REJECTED_POINTS = 1, PARTIAL_MESSAGE = 2 };
enum { STATUS_MESSAGE = 2 };

enum { TEMPORALITY_CUMULATIVE = 2, MAX_JOINED_SIZE = 256 << 10 };

/* In UCUM. A plain number has none: receivers take "1" to mean a ratio. */
static const char *const units[] = {
    [METRIC_UNIT_NONE] = "",   [METRIC_UNIT_SECONDS] = "s", [METRIC_UNIT_BYTES] = "By",
    [METRIC_UNIT_RATIO] = "1", [METRIC_UNIT_HERTZ] = "Hz",  [METRIC_UNIT_BYTES_PER_SECOND] = "By/s",
};

struct otlp {
    struct feed feed;
    /* What the batch is in the middle of, or NULL; and where those messages start. */
    const char *host;
    const struct metric_family *family;
    size_t resource_start, scope_start, metric_start, data_start;
};

static void add_attributes(struct buffer *buffer, uint32_t number, struct metric_labels labels)
{
    for (size_t i = 0; i < labels.count; i++) {
        size_t attribute = protobuf_begin(buffer, number);

        protobuf_add_text(buffer, ATTRIBUTE_KEY, labels.items[i].name);

        size_t value = protobuf_begin(buffer, ATTRIBUTE_VALUE);
        protobuf_add_text(buffer, VALUE_AS_STRING, labels.items[i].value);
        protobuf_end(buffer, value);
        protobuf_end(buffer, attribute);
    }
}

static void encode_labels(void *feed, struct buffer *encoded, const struct metric_family *family,
                          struct metric_labels labels)
{
    feed_add_title(feed, encoded, family->name, labels);
    add_attributes(encoded, POINT_ATTRIBUTE, labels);
}

static void begin_host(struct otlp *self, const char *host)
{
    /* Prometheus makes `job` and `instance` of the last two. */
    const struct metric_label defaults[] = {
        {TEXT_OF("host.name")},
        {TEXT_OF("service.name"), TEXT_OF("tacho")},
        {TEXT_OF("service.instance.id")},
    };
    struct buffer *batch = &self->feed.batch;
    struct metric_label items[FEED_MAX_ORIGIN_LABELS];
    size_t count = feed_origin_labels(&self->feed, text_from(host),
                                      (struct metric_labels){defaults, COUNT_OF(defaults)}, items);
    struct metric_labels labels = {items, count};

    self->host = host;
    self->resource_start = protobuf_begin(batch, REQUEST_RESOURCE_METRICS);

    size_t resource = protobuf_begin(batch, RESOURCE_METRICS_RESOURCE);
    add_attributes(batch, RESOURCE_ATTRIBUTE, labels);
    protobuf_end(batch, resource);
    self->scope_start = protobuf_begin(batch, RESOURCE_METRICS_SCOPE_METRICS);

    size_t scope = protobuf_begin(batch, SCOPE_METRICS_SCOPE);
    protobuf_add_text(batch, SCOPE_NAME, TEXT_OF("tacho"));
    protobuf_add_text(batch, SCOPE_VERSION, TEXT_OF(TACHO_VERSION));
    protobuf_end(batch, scope);
    if (self->feed.echo)
        feed_echo_labels(&self->feed, "# resource", labels);
}

static void begin_family(struct otlp *self, const struct metric_family *family)
{
    struct buffer *batch = &self->feed.batch;

    self->family = family;
    self->metric_start = protobuf_begin(batch, SCOPE_METRICS_METRIC);
    protobuf_add_text(batch, METRIC_NAME, text_from(family->name));
    protobuf_add_text(batch, METRIC_DESCRIPTION, text_from(family->help));
    if (family->unit != METRIC_UNIT_NONE)
        protobuf_add_text(batch, METRIC_UNIT, text_from(units[family->unit]));
    self->data_start =
        protobuf_begin(batch, family->kind == METRIC_COUNTER ? METRIC_AS_SUM : METRIC_AS_GAUGE);
}

static void end_family(struct otlp *self)
{
    struct buffer *batch = &self->feed.batch;

    if (!self->family)
        return;
    if (self->family->kind == METRIC_COUNTER) {
        protobuf_add_varint(batch, SUM_TEMPORALITY, TEMPORALITY_CUMULATIVE);
        protobuf_add_varint(batch, SUM_IS_MONOTONIC, true);
    }
    protobuf_end(batch, self->data_start);
    protobuf_end(batch, self->metric_start);
    self->family = NULL;
}

static void end_batch(struct otlp *self)
{
    struct buffer *batch = &self->feed.batch;

    if (!self->host)
        return;
    end_family(self);
    protobuf_end(batch, self->scope_start);
    protobuf_end(batch, self->resource_start);
    feed_emit(&self->feed, batch);
    self->host = NULL;
}

static void echo_point(struct feed *feed, const struct metric *metric)
{
    const char *unit = units[metric->family->unit];
    bool is_sum = metric->family->kind == METRIC_COUNTER;
    char remark[64];

    snprintf(remark, sizeof remark, " %s%s%s%s", unit, *unit ? " " : "",
             is_sum ? "sum since " : "gauge",
             is_sum ? calendar_rfc3339(metric->start_ns).string : "");
    feed_echo(feed, metric, remark);
}

static void add_point(struct otlp *self, const struct metric *metric)
{
    struct feed *feed = &self->feed;
    struct buffer *batch = &feed->batch;

    if (batch->size >= HTTP_BATCH_SIZE)
        end_batch(self);
    if (!self->host)
        begin_host(self, metric->host);
    if (self->family != metric->family) {
        end_family(self);
        begin_family(self, metric->family);
    }

    size_t point = protobuf_begin(batch, DATA_POINT);
    if (metric->family->kind == METRIC_COUNTER)
        protobuf_add_fixed64(batch, POINT_START_NS, (uint64_t)metric->start_ns);
    protobuf_add_fixed64(batch, POINT_TIME_NS, (uint64_t)feed->time_ns);
    protobuf_add_double(batch, POINT_AS_DOUBLE, metric->value);
    buffer_add(batch, feed_encoded(feed, metric));
    protobuf_end(batch, point);
    feed->batch_values++;
    if (feed->echo)
        echo_point(feed, metric);
}

/* Adds the host's points, and returns the host whose name comes next, or NULL. Only a file has more
 * than one. A series that has ended gets no point: not every receiver knows the flag for that, and
 * the others would read a zero. */
static const char *add_host(struct otlp *self, const char *host)
{
    const char *next = NULL;

    for (const struct metric_family *family = metric_table_families(self->feed.table); family;
         family = family->next) {
        for (const struct metric *metric = family->first; metric; metric = metric->next) {
            if (metric->state != METRIC_FRESH)
                continue;
            if (metric->host == host)
                add_point(self, metric);
            else if ((!host || strcmp(metric->host, host) > 0) &&
                     (!next || strcmp(metric->host, next) < 0))
                next = metric->host;
        }
    }
    end_batch(self);
    return next;
}

static void encode_round(void *encoder, const struct round *round)
{
    struct otlp *self = encoder;
    const char *host = NULL;

    feed_begin(&self->feed, round);
    do
        host = add_host(self, host);
    while (host);
}

static void close_encoder(void *encoder)
{
    struct otlp *self = encoder;

    feed_release(&self->feed);
    free(self);
}

static void *open_encoder(const void *options, struct http_sink *sink, struct log *log,
                          const char *name)
{
    struct otlp *self = calloc(1, sizeof *self);

    if (!self || feed_init(&self->feed,
                           &(struct feed_setup){options, sink, log, name, .encode = encode_labels}))
        return self;
    close_encoder(self);
    return NULL;
}

/* The last such field. Zeroed if there is none, or if the bytes are no message. */
static struct protobuf_field find_field(struct bytes message, uint32_t number,
                                        enum protobuf_type type)
{
    struct cursor rest = {message};
    struct protobuf_field found = {0};

    for (struct protobuf_field field; protobuf_next(&rest, &field);) {
        if (field.number == number && field.type == type)
            found = field;
    }
    return rest.failed ? (struct protobuf_field){0} : found;
}

static struct verdict judge(const struct hearing *hearing)
{
    unsigned status = hearing->reply->status;
    struct bytes reply = bytes_from_text(buffer_text(&hearing->reply->body));

    if (status / 100 != 2) {
        bool is_passing = status == 429 || status == 502 || status == 503 || status == 504;

        buffer_add(hearing->remark,
                   bytes_as_text(find_field(reply, STATUS_MESSAGE, PROTOBUF_BYTES).bytes));
        return (struct verdict){is_passing ? VERDICT_RETRY : VERDICT_REFUSED};
    }

    struct bytes partial = find_field(reply, RESPONSE_PARTIAL_SUCCESS, PROTOBUF_BYTES).bytes;
    uint64_t rejected = find_field(partial, PARTIAL_REJECTED_POINTS, PROTOBUF_VARINT).value;

    buffer_add(hearing->remark,
               bytes_as_text(find_field(partial, PARTIAL_MESSAGE, PROTOBUF_BYTES).bytes));
    return (struct verdict){VERDICT_DELIVERED, rejected <= INT64_MAX ? rejected : 0};
}

const struct http_protocol otlp_protocol = {
    .rules = {.headers = "Content-Type: application/x-protobuf\r\n",
              .max_joined_size = MAX_JOINED_SIZE,
              .judge = judge},
    .port = 4318,
    .path = "/v1/metrics",
    .options = feed_option_defs,
    .options_size = sizeof(struct feed_options),
    .check = feed_options_check,
    .open = open_encoder,
    .encode = encode_round,
    .close = close_encoder,
};
