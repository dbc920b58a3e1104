/* Replays the JSON lines of counters that tacho writes. Lines in a row with one time are a moment.
 */
#include "base/calendar.h"
#include "formats/json_event.h"
#include "sources/logs/grid.h"
#include "sources/logs/lines.h"
#include "sources/logs/log_kind.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { TELLING_BYTES = 64 << 10, TELLING_LINES = 5 };

struct entry {
    json_t *json; /* holds the texts; NULL if there is no entry */
    uint64_t line;
    int64_t time_ns;
    struct path path;
    double value;
};

struct json_log {
    const struct replay_options *options;
    struct input *input;
    struct lines lines;
    struct grid *grid;
    struct entry entry; /* read, and not yet in the grid */
    uint32_t place;     /* its own */
    bool has_cut_labels;
};

static struct text text_at(const json_t *object, const char *key)
{
    const json_t *string = json_object_get(object, key);

    return (struct text){json_string_value(string), json_string_length(string)};
}

static const char *fault_of(struct entry *entry)
{
    const json_t *instance = json_object_get(entry->json, "instance");
    const json_t *value = json_object_get(entry->json, "value");

    entry->path = (struct path){text_at(entry->json, "host"), text_at(entry->json, "object"),
                                text_at(entry->json, "instance"), text_at(entry->json, "counter")};
    entry->value = json_is_number(value) ? json_number_value(value) : NAN;
    if (!calendar_parse_rfc3339(text_at(entry->json, "time"), &entry->time_ns))
        return "`time`, as in RFC 3339";
    if (!entry->path.host.data || entry->path.object.size == 0 || entry->path.counter.size == 0)
        return "`host`, `object` and `counter`, each a name";
    if (entry->path.host.size + entry->path.object.size + entry->path.counter.size > PATH_MAX_SIZE)
        return "`host`, `object` and `counter` to be within the limit of 2048 bytes together";
    if (!json_is_string(instance) && !json_is_null(instance))
        return "`instance`, a name or null";
    return json_is_number(value) || json_is_null(value) ? NULL : "`value`, a number or null";
}

static void drop(struct entry *entry)
{
    json_decref(entry->json);
    entry->json = NULL;
}

static bool parse(struct text line, struct entry *entry, struct error *err)
{
    if (!(entry->json = json_event_parse(line, JSON_DECODE_INT_AS_REAL, err)))
        return false;

    const char *fault = fault_of(entry);
    if (!fault)
        return true;
    drop(entry);
    return error_set(err, "expected %s", fault);
}

/* The keys tell, so that a wrong value under one of them is named. */
static bool has_keys(struct text line)
{
    static const char *const keys[] = {"time", "host", "object", "instance", "counter", "value"};
    struct error ignored;
    json_t *json = json_event_parse(line, JSON_DECODE_INT_AS_REAL, &ignored);
    size_t count = 0;

    while (count < COUNT_OF(keys) && json_object_get(json, keys[count]))
        count++;
    json_decref(json);
    return count == COUNT_OF(keys);
}

static bool is_entry(struct text line)
{
    struct entry entry = {0};
    struct error ignored;
    bool is_whole = parse(line, &entry, &ignored);

    drop(&entry);
    return is_whole;
}

static bool has_line(struct text rest, bool (*test)(struct text line))
{
    bool is_found = false;

    text_strip_prefix(&rest, "\xEF\xBB\xBF");
    for (int tries = 0; !is_found && tries < TELLING_LINES && rest.size > 0; tries++) {
        size_t size = text_find(text_head(rest, text_find(rest, '\n')), '\r');

        is_found = test(text_head(rest, size));
        rest = text_trim(text_skip(rest, size));
    }
    return is_found;
}

/* How much there is to peek at, once that has a byte that can end a line, or is too long for one.
 */
static size_t await_line_end(struct input *input)
{
    for (size_t size = 0;;) {
        struct text news = text_skip(bytes_as_text(input_peek_all(input, size + 1)), size);

        size += news.size;
        if (news.size == 0 || size > LINES_MAX_BYTES ||
            text_find(text_head(news, text_find(news, '\n')), '\r') < news.size)
            return size;
    }
}

/* A file's first line may be damaged; a pipe is not kept waiting for a second. */
static bool starts_with(struct input *input, bool (*test)(struct text line))
{
    struct buffer start = {.limit = (size_t)4 * LINES_MAX_BYTES};
    size_t size = input_size(input) > 0 ? TELLING_BYTES : 64;

    for (; size <= TELLING_BYTES; size *= 2) {
        buffer_truncate(&start, 0);
        lines_peek(input, size, &start);

        struct text text = text_trim(buffer_text(&start));
        if (text_find(text, '\n') < text.size || text_find(text, '{') == text.size)
            break;
    }
    if (size > TELLING_BYTES) {
        buffer_truncate(&start, 0);
        lines_peek(input, await_line_end(input), &start);
    }

    bool is_found = has_line(text_trim(buffer_text(&start)), test);
    buffer_release(&start);
    return is_found;
}

/* JSON lines of any other shape are events. */
static bool is_at(struct input *input)
{
    return starts_with(input, has_keys);
}

bool json_log_is_in_doubt(struct input *input)
{
    return is_at(input) && !starts_with(input, is_entry);
}

static void close_log(void *reader)
{
    struct json_log *log = reader;

    drop(&log->entry);
    lines_release(&log->lines);
    grid_free(log->grid);
    free(log);
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    struct json_log *log = calloc(1, sizeof *log);

    if (!log || !(log->grid = grid_new())) {
        free(log);
        error_no_memory(err);
        return NULL;
    }
    log->options = options;
    log->input = input;
    lines_init(&log->lines, input, options->code_page, options->log);
    return log;
}

static bool read_entry(struct json_log *log, struct reading *reading)
{
    struct entry *entry = &log->entry;
    struct error cause;

    for (struct line line; !entry->json && lines_next(&log->lines, &line);) {
        if (!line.is_too_long && text_trim(line.text).size == 0)
            continue;
        entry->line = line.number;
        if (!lines_check(line, &cause) || !parse(line.text, entry, &cause) ||
            !grid_place(log->grid, entry->path, &log->place, &cause)) {
            reading_problem(reading, &cause, "%s:%" PRIu64, input_name(log->input), line.number);
            drop(entry);
        } else if (entry->time_ns < log->options->since_ns) {
            drop(entry);
        }
    }
    return entry->json != NULL;
}

static void set_labels(struct json_log *log)
{
    struct buffer *labels = grid_labels(log->grid, log->place);
    json_t *object = json_object_get(log->entry.json, "labels");

    buffer_truncate(labels, 0);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        size_t start = labels->size;

        if (value)
            buffer_add_format(labels, "%s%c%s%c", json_object_iter_key(at), 0, value, 0);
        if (labels->failed) {
            buffer_truncate(labels, start);
            log_warn_once(
                log->options->log, &log->has_cut_labels,
                "%s:%" PRIu64
                ": labels past the limit of %d KB are left out (later lines are not named)",
                input_name(log->input), log->entry.line, GRID_MAX_LABEL_BYTES >> 10);
        }
    }
}

/* A series that comes again at the same time starts another moment. */
static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct json_log *log = reader;

    (void)err;
    if (!read_entry(log, reading))
        return REPLAY_END;

    int64_t time_ns = log->entry.time_ns;
    do {
        set_labels(log);
        grid_set(log->grid, log->place, log->entry.value);
        drop(&log->entry);
    } while (read_entry(log, reading) && log->entry.time_ns == time_ns &&
             !grid_is_set(log->grid, log->place));
    reading_set_time(reading, time_ns);
    grid_hand_over(log->grid, reading);
    return REPLAY_MOMENT;
}

const struct log_kind json_log_kind = {
    .name = "JSON lines of counters",
    .is_at = is_at,
    .open = open_log,
    .next = next_moment,
    .close = close_log,
};
