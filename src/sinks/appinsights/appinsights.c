#include "sinks/appinsights/appinsights.h"
#include "model/dimensions.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/fault.h"
#include "base/json.h"
#include "sinks/appinsights/connection_string.h"
#include "sinks/appinsights/item.h"
#include "sinks/appinsights/reply.h"
#include "sinks/http/http_options.h"

#include <stdlib.h>

#define VARIABLE "APPLICATIONINSIGHTS_CONNECTION_STRING"

enum {
    DEFAULT_WINDOW_MS = 60000,
    MIN_WINDOW_MS = 100,
    MAX_WINDOW_MS = 3600000,
    MAX_ROLE = 256,
    MAX_NAMES_BYTES = 64 << 20,           /* of one window's series */
    MAX_ITEM_NAMES = ITEM_MAX_SIZE - 800, /* leaves room for the time, the key and the figures */
    MAX_JOINED_BYTES = 256 << 10,         /* about 600 items; the service takes 64,000 */
};

struct options {
    const char *secret; /* only checked to be text here */
    const char *role;
    uint64_t window_ms;
    struct text key;
};

/* A series in the current window. It holds all that its item needs, so the series may end. */
struct tally {
    struct aggregate aggregate;
    uint32_t names_at;
    uint32_t names_size;
};

struct encoder {
    struct http_sink *sink;
    struct log *log;
    const char *name;
    char key[CONNECTION_STRING_MAX_KEY + 1];
    char role[MAX_ROLE + 1];
    uint64_t window_ms;
    struct fault too_large;

    int64_t window_start_ns;
    struct tally *tallies;
    size_t tally_capacity;
    struct map by_serial; /* its count is that of the tallies */
    struct buffer names;
    uint64_t values;

    struct buffer batch;
};

static void echo_item(FILE *echo, struct text item, size_t key_start, size_t key_end)
{
    if (echo)
        fprintf(echo, "%.*s\"***\"%.*s", TEXT_ARGS(text_head(item, key_start)),
                TEXT_ARGS(text_skip(item, key_end)));
}

static void add_item(struct encoder *self, const struct tally *tally)
{
    struct buffer *batch = &self->batch;
    size_t start = batch->size;

    item_add_start(batch, self->window_start_ns);
    size_t key_start = batch->size - start;
    json_add_string(batch, text_from(self->key));
    size_t key_end = batch->size - start;
    buffer_add(batch, (struct text){self->names.data + tally->names_at, tally->names_size});
    item_add_aggregate(batch, &tally->aggregate);
    echo_item(http_sink_echo(self->sink), text_skip(buffer_text(batch), start), key_start, key_end);
}

static void end_window(void *encoder)
{
    struct encoder *self = encoder;
    size_t count = self->by_serial.count;
    uint32_t values = 0;

    for (size_t i = 0; i < count; i++) {
        add_item(self, &self->tallies[i]);
        values += self->tallies[i].aggregate.count;
        if (self->batch.size < HTTP_BATCH_SIZE && i + 1 < count)
            continue;
        if (self->batch.failed)
            http_sink_drop(self->sink, values);
        else
            http_sink_add(self->sink, bytes_from_text(buffer_text(&self->batch)), values);
        buffer_truncate(&self->batch, 0);
        values = 0;
    }
    map_clear(&self->by_serial);
    buffer_truncate(&self->names, 0);
    self->values = 0;
}

/* NULL if there is no room for it. */
static struct tally *find_tally(struct encoder *self, const struct series *series)
{
    uint32_t index = (uint32_t)self->by_serial.count;
    size_t start = self->names.size;

    if (map_get(&self->by_serial, series->serial, &index))
        return &self->tallies[index];
    item_add_names(&self->names, series, self->role, self->window_ms);
    if (self->names.failed || self->names.size - start > MAX_ITEM_NAMES ||
        !ARRAY_RESERVE(self->tallies, self->tally_capacity, (size_t)index + 1) ||
        !map_put(&self->by_serial, series->serial, index)) {
        buffer_truncate(&self->names, start);
        return NULL;
    }
    self->tallies[index] =
        (struct tally){{0}, (uint32_t)start, (uint32_t)(self->names.size - start)};
    return &self->tallies[index];
}

static void encode(void *encoder, const struct round *round)
{
    struct encoder *self = encoder;
    int64_t start_ns = calendar_round_down(round->time_ns, (int64_t)self->window_ms * NS_PER_MS);

    if (start_ns != self->window_start_ns)
        end_window(self);
    self->window_start_ns = start_ns;
    for (size_t i = 0; i < round->sample_count; i++) {
        const struct sample *sample = &round->samples[i];

        if (!sample_has_value(sample))
            continue;

        struct tally *tally = find_tally(self, sample->series);
        if (tally && aggregate_add(&tally->aggregate, sample->value)) {
            self->values++;
            continue;
        }
        http_sink_drop(self->sink, 1);
        fault_raise(&self->too_large, self->log, self->name,
                    "values are dropped: an item would pass 64KB, a window's names 64MB, or a sum "
                    "the largest number");
    }
}

static uint64_t values_held(const void *encoder)
{
    return ((const struct encoder *)encoder)->values;
}

static void *open_encoder(const void *own_options, struct http_sink *sink, struct log *log,
                          const char *name)
{
    const struct options *options = own_options;
    struct encoder *self = malloc(sizeof *self);

    if (!self)
        return NULL;
    *self =
        (struct encoder){sink,
                         log,
                         name,
                         .window_ms = options->window_ms ? options->window_ms : DEFAULT_WINDOW_MS,
                         .names = {.limit = MAX_NAMES_BYTES},
                         .batch = {.limit = HTTP_BATCH_SIZE + ITEM_MAX_SIZE}};
    snprintf(self->key, sizeof self->key, "%.*s", TEXT_ARGS(options->key));
    snprintf(self->role, sizeof self->role, "%s",
             options->role ? options->role : DIMENSIONS_DEFAULT_ROLE);
    http_sink_hide(sink, options->key);
    return self;
}

static void close_encoder(void *encoder)
{
    struct encoder *self = encoder;

    end_window(self);
    free(self->tallies);
    map_release(&self->by_serial);
    buffer_release(&self->names);
    buffer_release(&self->batch);
    free(self);
}

static bool read_connection_string(struct secret secret, struct buffer *text, struct error *err)
{
    char value[CONNECTION_STRING_MAX_SIZE + 1];
    size_t size = sizeof value;

    if (secret.text || secret.file)
        return secret_read(secret, text, err);

    int status = uv_os_getenv(VARIABLE, value, &size);
    if (status == UV_ENOBUFS)
        return error_set(err, "expected at most %d bytes", CONNECTION_STRING_MAX_SIZE);
    if (status != 0)
        return error_set(err, "there is none; set " VARIABLE ", or give connection_string or "
                              "connection_string_file");
    buffer_add_string(text, value);
    return true;
}

static bool check(void *own_options, struct settings *settings,
                  const struct destination *destination, const char **url)
{
    struct options *options = own_options;
    struct secret secret = {0};
    struct buffer text = {.limit = ENDPOINT_MAX_SECRET};
    struct buffer target = {.limit = ENDPOINT_MAX_SECRET};
    struct text key;
    struct error err;

    if (!http_option_secret(settings, destination->options, "connection_string", &secret))
        return false;
    if (read_connection_string(secret, &text, &err) &&
        connection_string_parse(buffer_text(&text), &key, &target, &err)) {
        options->key = text_from(settings_keep(settings, key));
        *url = settings_keep(settings, buffer_text(&target));
    } else {
        settings_mistake(settings, destination->origin, "appinsights: connection string: %s",
                         err.message);
    }
    buffer_release(&text);
    buffer_release(&target);
    return options->key.size > 0 && *url;
}

static struct text account_of(const void *own_options)
{
    return ((const struct options *)own_options)->key;
}

static const struct option_def option_defs[] = {
    {"connection_string", OPTION_NAME, offsetof(struct options, secret)},
    {"connection_string_file", OPTION_NAME, offsetof(struct options, secret)},
    {"role", OPTION_NAME, offsetof(struct options, role), .max = MAX_ROLE},
    {"window", OPTION_DURATION, offsetof(struct options, window_ms), MIN_WINDOW_MS, MAX_WINDOW_MS},
    {NULL},
};

const struct http_protocol appinsights_protocol = {
    .rules = {"Content-Type: application/x-json-stream\r\n", MAX_JOINED_BYTES, NULL,
              appinsights_judge},
    .options = option_defs,
    .options_size = sizeof(struct options),
    .check = check,
    .account = account_of,
    .open = open_encoder,
    .encode = encode,
    .close = close_encoder,
    .values_held = values_held,
    .flush = end_window,
};
