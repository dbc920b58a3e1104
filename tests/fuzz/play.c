#include "play.h"

#include "sources/events/streams.h"

/* Two events that lie years apart have a window for every second between them. */
enum { MAX_MOMENTS = 100 };

struct play play_open(void)
{
    struct play play = {selection_new(), reading_new("here")};
    struct rule rule = {.interval_ms = 1000, .origin = ""};
    struct error err;

    FUZZ_CHECK(path_parse(TEXT_OF("\\*\\*"), &rule.path, &err));
    FUZZ_CHECK(selection_add(play.selection, rule, &err));
    play.tracker = tracker_new(play.selection);
    return play;
}

void play_close(struct play *play)
{
    tracker_free(play->tracker);
    reading_free(play->reading);
    selection_release(play->selection);
}

void play_begin(struct play *play)
{
    reading_begin(play->reading, (struct question){play->selection, ALL_INTERVALS});
}

void play_end(struct play *play)
{
    tracker_begin(play->tracker, reading_question(play->reading).time_ns);
    tracker_feed(play->tracker, play->reading);

    struct round round = tracker_round(play->tracker);
    for (size_t i = 0; i < round.sample_count; i++) {
        FUZZ_CHECK(!isinf(round.samples[i].value));
        if (i % 16 == 0) { /* names cost more than all the parsing */
            struct path path = series_path(round.samples[i].series);

            fuzz_check_text(path.host);
            fuzz_check_text(path.object);
            fuzz_check_text(path.instance);
            fuzz_check_text(path.counter);
        }
    }
}

static void check_line(void *context, enum log_level level, const char *line)
{
    (void)context, (void)level;
    fuzz_check_text(text_from(line));
}

void play_counters(const struct log_kind *kind, const char *path)
{
    struct log log = {LOG_LEVEL_DEBUG, check_line};
    const struct replay_options options = REPLAY_OPTIONS(&log);
    struct error err;
    struct input *input = input_open(path, &err);
    void *reader = kind->is_at(input) ? kind->open(input, &options, &err) : NULL;

    if (reader) {
        struct play play = play_open();

        for (size_t i = 0; i < MAX_MOMENTS; i++) {
            play_begin(&play);
            if (kind->next(reader, play.reading, &err) != REPLAY_MOMENT)
                break;
            play_end(&play);
        }
        play_close(&play);
        kind->close(reader);
    }
    input_close(input);
}

static void check_event(void *context, const struct event *event)
{
    (void)context;
    fuzz_check_text(event->provider);
    fuzz_check_text(event->name);
    FUZZ_CHECK(event->field_count <= EVENT_MAX_FIELDS);
    for (size_t i = 0; i < event->field_count; i++) {
        fuzz_check_text(event->fields[i].name);
        fuzz_check_value(event->fields[i].value);
    }
}

static void check_transfer(void *context, const struct transfer *transfer)
{
    (void)context;
    fuzz_check_text(transfer->process);
}

static void ignore_lost(void *context, uint64_t count)
{
    (void)context, (void)count;
}

void play_events(const struct event_stream_class *class, enum table_kind table, const char *path)
{
    const struct event_request request = {{table, UINT32_MAX, true, INT64_MIN, INT64_MAX}};
    const struct event_handler handler = {
        table == TABLE_EVENTS ? check_event : NULL, table == TABLE_TCP ? check_transfer : NULL,
        events_ignore_progress, ignore_lost, events_ignore_damage};
    struct error err;
    struct input *input = input_open(path, &err);
    void *stream = class->is_at(input) ? class->open(&request, input, &err) : NULL;

    if (stream) {
        while (class->pump(stream, &handler, &err) == PUMP_MORE)
            continue;
        class->close(stream);
    }
    input_close(input);
}
