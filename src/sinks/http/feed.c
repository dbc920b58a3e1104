#include "sinks/http/feed.h"

#include "base/calendar.h"
#include "base/number.h"
#include "base/utf8.h"

#include <assert.h>
#include <string.h>

enum {
    /* A byte that is no character takes three. */
    MAX_LABEL_TEXTS = 3 * FEED_MAX_LABELS * (FEED_MAX_LABEL_NAME + FEED_MAX_LABEL_VALUE),
    NOTABLE_STEP_MS = 1000,
    SHOWN_BYTES = 80,
};

const struct option_def feed_option_defs[] = {
    {"names", OPTION_CHOICE, offsetof(struct feed_options, names), .choices = metric_names_choices},
    {"labels", OPTION_MAP, offsetof(struct feed_options, labels)},
    {NULL},
};

static const char *fault_of(const struct setting *label, const struct setting *first)
{
    for (const struct setting *other = first; other != label; other = other->next) {
        if (strcmp(other->key, label->key) == 0)
            return "is given twice";
    }
    if (!*label->key || strlen(label->key) > FEED_MAX_LABEL_NAME)
        return "needs a name of 1 to 128 bytes";
    if (!*label->text || strlen(label->text) > FEED_MAX_LABEL_VALUE)
        return "needs a text of 1 to 1024 bytes as its value";
    return NULL;
}

static bool check_labels(struct settings *settings, const struct setting *labels)
{
    bool is_right = true;
    size_t count = 0;

    for (const struct setting *label = labels->first; label; label = label->next) {
        const char *fault = fault_of(label, labels->first);

        if (++count > FEED_MAX_LABELS)
            return settings_mistake(settings, label->origin, "labels: there are more than %d",
                                    FEED_MAX_LABELS);
        if (fault)
            is_right =
                settings_mistake(settings, label->origin, "labels: '%.*s' %s",
                                 TEXT_ARGS(text_head(text_from(label->key), SHOWN_BYTES)), fault);
    }
    return is_right;
}

bool feed_options_check(void *options, struct settings *settings,
                        const struct destination *destination, const char **url)
{
    const struct feed_options *own = options;

    (void)destination;
    (void)url;
    return !own->labels || check_labels(settings, own->labels);
}

/* The map with one more entry, in front. NULL when out of memory. */
static const struct setting *with_entry(struct settings *settings, const struct setting *map,
                                        const struct setting *entry)
{
    struct setting *copies = settings_allocate(settings, 2 * sizeof *copies);

    if (copies) {
        copies[0] = *map;
        copies[0].first = &copies[1];
        copies[1] = *entry;
        copies[1].next = map->first;
    }
    return copies;
}

bool feed_read(const void *http_protocol, struct settings *settings,
               const struct destination *destination, struct sink_plan *plan)
{
    const struct setting *names = setting_find(settings_root(settings), "names");
    struct destination completed = *destination;

    if (names && !setting_find(destination->options, "names")) {
        completed.options = with_entry(settings, destination->options, names);
        /* So that a reload which changes the names opens the output anew. */
        plan->entry = with_entry(settings, plan->entry, names);
    }
    return completed.options && plan->entry &&
           http_sink_read(http_protocol, settings, &completed, plan);
}

/* Receivers refuse a whole request over text that is not UTF-8. */
static struct text keep_text(struct buffer *texts, struct text text)
{
    size_t start = texts->size;

    buffer_add_printable(texts, text, '_');
    return text_skip(buffer_text(texts), start);
}

static bool keep_labels(struct feed *feed, const struct setting *labels)
{
    struct buffer *texts = &feed->label_texts;
    size_t size = 0;

    /* Room for all of them first, so that none moves. */
    for (const struct setting *label = labels->first; label; label = label->next)
        size += 3 * (strlen(label->key) + strlen(label->text));
    if (size > 0 && !buffer_reserve(texts, size))
        return false;
    for (const struct setting *label = labels->first; label; label = label->next) {
        struct metric_label *kept = &feed->labels[feed->label_count++];

        kept->name = keep_text(texts, text_from(label->key));
        kept->value = keep_text(texts, text_from(label->text));
    }
    return true;
}

bool feed_init(struct feed *feed, const struct feed_setup *setup)
{
    const struct metric_table_setup table = {
        .names = (enum metric_names)setup->options->names,
        .has_host_label = setup->has_host_label,
        .encode = setup->encode,
        .context = feed,
        .log = setup->log,
        .subject = setup->name,
    };

    feed->sink = setup->sink;
    feed->echo = http_sink_echo(setup->sink);
    feed->log = setup->log;
    feed->name = setup->name;
    feed->batch.limit = feed->line.limit = FEED_MAX_BATCH_SIZE;
    feed->label_texts.limit = MAX_LABEL_TEXTS;
    feed->host.limit = FEED_MAX_LABEL_VALUE;
    feed->table = metric_table_new(&table);
    return feed->table && (!setup->options->labels || keep_labels(feed, setup->options->labels));
}

void feed_release(struct feed *feed)
{
    metric_table_free(feed->table);
    buffer_release(&feed->batch);
    buffer_release(&feed->label_texts);
    buffer_release(&feed->host);
    buffer_release(&feed->line);
}

/* Receivers refuse a sample that is not later than its series' last, and count in milliseconds. */
static void advance(struct feed *feed, int64_t time_ns)
{
    int64_t earliest_ns = (feed->time_ns / NS_PER_MS + 1) * NS_PER_MS;

    if (earliest_ns - time_ns > NOTABLE_STEP_MS * NS_PER_MS)
        fault_raise(&feed->clock_fault, feed->log, feed->name,
                    "the time has gone back; rounds are stamped 1 ms apart until it catches up");
    else if (time_ns >= earliest_ns)
        fault_clear(&feed->clock_fault, feed->log, feed->name);
    feed->time_ns = time_ns > earliest_ns ? time_ns : earliest_ns;
}

void feed_begin(struct feed *feed, const struct round *round)
{
    struct round stamped = *round;

    advance(feed, round->time_ns);
    stamped.time_ns = feed->time_ns;
    metric_table_update(feed->table, &stamped);

    uint64_t dropped = metric_table_counts(feed->table).dropped;
    http_sink_drop(feed->sink, dropped - feed->table_dropped);
    feed->table_dropped = dropped;
}

void feed_emit(struct feed *feed, const struct buffer *packed)
{
    if (feed->batch.failed || packed->failed)
        http_sink_drop(feed->sink, feed->batch_values);
    else if (feed->batch_values > 0)
        http_sink_add(feed->sink, bytes_from_text(buffer_text(packed)), feed->batch_values);
    buffer_truncate(&feed->batch, 0);
    feed->batch_values = 0;
}

const struct metric_label *feed_find_label(struct metric_labels labels, struct text name)
{
    for (size_t i = 0; i < labels.count; i++) {
        if (text_equal(labels.items[i].name, name))
            return &labels.items[i];
    }
    return NULL;
}

size_t feed_origin_labels(struct feed *feed, struct text host, struct metric_labels defaults,
                          struct metric_label out[FEED_MAX_ORIGIN_LABELS])
{
    struct metric_labels own = {feed->labels, feed->label_count};
    size_t count = 0;

    assert(defaults.count <= FEED_MAX_DEFAULT_LABELS);
    buffer_truncate(&feed->host, 0);
    struct text host_text = keep_text(&feed->host, host);

    for (size_t i = 0; i < defaults.count; i++) {
        struct metric_label label = defaults.items[i];

        if (label.value.size == 0)
            label.value = host_text;
        if (label.value.size > 0 && !feed_find_label(own, label.name))
            out[count++] = label;
    }
    memcpy(out + count, own.items, own.count * sizeof *out);
    return count + own.count;
}

static void add_quoted(struct buffer *line, struct text value)
{
    buffer_add_byte(line, '"');
    while (value.size > 0) {
        uint32_t character = utf8_next(&value);

        if (character == '"' || character == '\\')
            buffer_add_byte(line, '\\');
        if (character == '\n')
            buffer_add_string(line, "\\n");
        else if (utf8_is_control(character))
            buffer_add_format(line, "\\u%04X", (unsigned)character);
        else
            buffer_add_character(line, character);
    }
    buffer_add_byte(line, '"');
}

static void add_title(struct buffer *line, const char *name, struct metric_labels labels)
{
    buffer_add_string(line, name);
    for (size_t i = 0; i < labels.count; i++) {
        buffer_add_format(line, "%c%.*s=", i == 0 ? '{' : ',', TEXT_ARGS(labels.items[i].name));
        add_quoted(line, labels.items[i].value);
    }
    if (labels.count > 0)
        buffer_add_byte(line, '}');
}

void feed_add_title(const struct feed *feed, struct buffer *encoded, const char *name,
                    struct metric_labels labels)
{
    if (!feed->echo)
        return;
    add_title(encoded, name, labels);
    buffer_add_byte(encoded, '\n');
}

struct text feed_encoded(const struct feed *feed, const struct metric *metric)
{
    return text_skip(metric->encoded, feed->echo ? text_find(metric->encoded, '\n') + 1 : 0);
}

static void print_line(struct feed *feed)
{
    fprintf(feed->echo, "%s\n", buffer_string(&feed->line));
    buffer_truncate(&feed->line, 0);
}

void feed_echo(struct feed *feed, const struct metric *metric, const char *remark)
{
    struct buffer *line = &feed->line;

    buffer_add(line, text_head(metric->encoded, text_find(metric->encoded, '\n')));
    buffer_add_byte(line, ' ');
    if (metric->state == METRIC_ENDED)
        buffer_add_string(line, "stale");
    else
        number_add_exact(line, metric->value);
    buffer_add_format(line, " %s%s", calendar_rfc3339(feed->time_ns).string, remark);
    print_line(feed);
}

void feed_echo_labels(struct feed *feed, const char *name, struct metric_labels labels)
{
    add_title(&feed->line, name, labels);
    print_line(feed);
}
