#include "support/history_rig.h"

#include "base/calendar.h"
#include "base/hash.h"
#include "history/rerun.h"
#include "support/paths.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_TRANSCRIPT_BYTES = 256 << 20, FAST = 1, SLOW = 2 };
enum { LEVEL, REAL, PRICE, NARROW, RATE, AVERAGE, MULTI, TALLY, SHARE };

static const struct counter_def counters[HISTORY_RIG_COUNTERS] = {
    [LEVEL] = {"Level", COUNTER_VALUE, "How much there is.", UNIT_BYTES},
    [REAL] = {"Real", COUNTER_REAL},
    [PRICE] = {"Price", COUNTER_REAL},
    [NARROW] = {"Narrow/sec", 0x10410400, .frequency = 3579545, .alias = {"Schmal/s", 42}},
    [RATE] = {"Slow/sec", COUNTER_RATE},
    [AVERAGE] = {"Average", COUNTER_AVERAGE_TIME},
    [MULTI] = {"Multi", 0x22510500},
    [TALLY] = {"Tally", COUNTER_TALLY_RATE},
    [SHARE] = {"Share", COUNTER_FRACTION},
};
static const struct schema process = {"Process", "Programs.", true, counters, COUNT_OF(counters)};
static const struct schema memory = {"Memory", NULL, false, counters, NARROW + 1};

static uint64_t roll(struct history_rig *rig, uint64_t sides)
{
    return hash_number(++rig->random) % sides;
}

static struct selection *select_all(void)
{
    struct selection *selection = selection_new();

    paths_add(selection, "\\*\\*", 3000);
    return selection;
}

void history_rig_crash(struct history_rig *rig)
{
    writer_free(rig->writer);
    free(rig->memory.serials);
    rig->memory = (struct batch_memory){0};
    rig->writer = writer_new(&(struct store_options){HISTORY_RIG_FILE, .may_go_on = true});
}

void history_rig_open(struct history_rig *rig)
{
    *rig = (struct history_rig){.transcript = {.limit = MAX_TRANSCRIPT_BYTES},
                                .time_ns = HISTORY_RIG_START_NS,
                                .selection = select_all(),
                                .reading = reading_new("here")};
    paths_add(rig->selection, "\\Process(w3wp*)\\*e*", 1000);
    paths_add(rig->selection, "\\Process(_Total)\\Level", 1000);
    rig->tracker = tracker_new(rig->selection);
    history_rig_crash(rig);
}

void history_rig_close(struct history_rig *rig)
{
    struct error err;

    assert_true(writer_finish(rig->writer, &err));
    writer_free(rig->writer);
    batch_release(&rig->batch);
    free(rig->memory.serials);
    tracker_free(rig->tracker);
    reading_free(rig->reading);
    selection_release(rig->selection);
    buffer_release(&rig->transcript);
}

static void fill_row(struct history_rig *rig, struct frame *frame, size_t row, uint64_t *values)
{
    uint64_t clock = rig->round_count * SCHEMA_TICKS_PER_SECOND + roll(rig, 1000);

    for (size_t i = 0; i < frame->schema->counter_count; i++) {
        uint64_t value = values[i] = roll(rig, 200) == 0 ? 0 : values[i] + roll(rig, 3) * 4096;
        struct cell cell = {value, clock, 0, roll(rig, 50) != 0};

        if (i == LEVEL)
            cell.value = value - 100000;
        if (i == REAL)
            cell.value = roll(rig, 9) == 0 ? UINT64_MAX - roll(rig, 9) : roll(rig, UINT64_MAX);
        if (i == PRICE || i == TALLY)
            cell.value = format_bits((double)value / 100);
        if (i == NARROW)
            cell.value = (uint32_t)(values[i] += 100000000);
        if (i == AVERAGE || i == SHARE)
            cell.second = (uint32_t)(rig->round_count / 2 * 50000000);
        if (i == MULTI)
            cell.items = (uint32_t)roll(rig, 4);
        frame_set_cell(frame, row, i, cell);
    }
}

static void add_bulk(struct history_rig *rig, struct frame *frame, size_t row)
{
    char bulk[500];

    for (size_t i = 0; i < sizeof bulk; i++)
        bulk[i] = (char)('!' + roll(rig, 90));
    frame_add_label(frame, row, "bulk", (struct text){bulk, sizeof bulk});
}

static void read_processes(struct history_rig *rig, struct frame *frame)
{
    static const char *const names[] = {"w3wp", "w3wp", "W3WP#1", "caf\xC3\xA9\n\xFF", "_Total"};
    size_t first = roll(rig, 20) == 0 ? 2 : 0;

    for (size_t k = 0; frame && k < HISTORY_RIG_PROCESSES; k++) {
        size_t i = (first + k) % HISTORY_RIG_PROCESSES;
        uint64_t *identity = &rig->processes[i].identity;

        if (*identity == 0 || roll(rig, 100) == 0)
            *identity = rig->random;
        if (roll(rig, 30) == 0)
            continue;

        size_t row = frame_add_row(
            frame, (struct instance_key){text_from(names[i % COUNT_OF(names)]),
                                         text_from(i == 5 ? "parent" : ""), *identity, i == 4});
        frame_add_label(frame, row, "pool", text_from(i == 0 ? "A" : i == 1 ? "B" : ""));
        if (rig->is_bulky)
            add_bulk(rig, frame, row);
        fill_row(rig, frame, row, rig->processes[i].values);
    }
}

static void read_memory(struct history_rig *rig, const char *host)
{
    uint64_t values[HISTORY_RIG_COUNTERS] = {rig->round_count};
    struct error err;

    assert_true(reading_set_host(rig->reading, text_from(host), &err));

    struct frame *frame = roll(rig, 20) == 0 ? NULL : reading_frame(rig->reading, &memory);
    if (frame)
        fill_row(rig, frame, 0, values);
}

static struct round take_round(struct history_rig *rig)
{
    uint32_t due = rig->round_count % 3 == 0 ? FAST | SLOW : FAST;
    struct error err;

    reading_begin(rig->reading, (struct question){rig->selection, due, rig->time_ns});
    if (roll(rig, 100) == 0)
        reading_note_jump(rig->reading);
    if (rig->round_count > 10)
        read_memory(rig, "there");
    assert_true(reading_set_host(rig->reading, TEXT_OF(""), &err));
    read_processes(rig, reading_frame(rig->reading, &process));
    read_memory(rig, "");
    tracker_begin(rig->tracker, rig->time_ns + (int64_t)roll(rig, 1000));
    tracker_set_due(rig->tracker, roll(rig, 50) == 0 ? 0 : due);
    tracker_feed(rig->tracker, rig->reading);
    rig->time_ns += NS_PER_SECOND;
    rig->round_count++;
    return tracker_round(rig->tracker);
}

void history_rig_record(struct history_rig *rig, size_t count, size_t per_commit)
{
    struct error err;

    for (size_t i = 1; i <= count; i++) {
        bool is_priming = rig->round_count == 0;
        const struct round round = take_round(rig);

        history_rig_describe(&rig->transcript, &round, is_priming);
        batch_clear(&rig->batch);
        assert_true(batch_add(&rig->batch, &rig->memory, &round, is_priming));
        if (!writer_add(rig->writer, &rig->batch, &err) ||
            ((i % per_commit == 0 || i == count) && !writer_commit(rig->writer, &err)))
            fail_msg("%s", err.message);
    }
}

static void describe_sample(struct buffer *out, const struct sample *sample)
{
    const struct series *series = sample->series;
    const struct counter_def *counter = series->counter;
    const struct instance *instance = series->instance;
    bool has_second = counter_type_find(counter->type)->second != SECOND_NONE;

    buffer_add_format(out, "%s %s %s %s %x %d %" PRIu64 " %s %u", series->host,
                      series->schema->name, counter->name, counter->help ? counter->help : "",
                      counter->type, counter->unit, counter->frequency,
                      counter->alias.local_name ? counter->alias.local_name : "-",
                      counter->alias.index);
    if (instance) {
        buffer_add_printable(out, instance->name, '?');
        buffer_add_printable(out, instance->labels, '|');
        buffer_add_format(out, " %" PRIx64 " %u %d %d", instance->identity, instance->number,
                          instance->has_parent, instance->is_total);
    }
    buffer_add_format(out,
                      " %u %d: %" PRIx64 " %" PRIx64 " %u %" PRIx64 " %" PRIx64 " %" PRIx64 "\n",
                      series->interval, series->is_named, sample->raw.value,
                      has_second ? sample->raw.second : 0, sample->raw.items, sample->totals.value,
                      has_second ? sample->totals.second : 0, format_bits(sample->value));
}

void history_rig_describe(struct buffer *out, const struct round *round, bool is_priming)
{
    buffer_add_format(out, "round %" PRId64 " %x %d\n", round->time_ns, round->due, is_priming);
    for (size_t i = 0; i < round->sample_count; i++)
        describe_sample(out, &round->samples[i]);
}

static void count_damage(void *context, const struct error *cause)
{
    struct history_rig_reader *reader = context;

    reader->damage_count += cause->message[0] != '\0';
}

void history_rig_open_reader(struct history_rig_reader *reader, const char *path)
{
    struct error err;

    *reader = (struct history_rig_reader){history_open(path, &err),
                                          {.limit = MAX_TRANSCRIPT_BYTES},
                                          .selection = select_all(),
                                          .reading = reading_new("reader")};
    if (!reader->history)
        fail_msg("%s", err.message);
    history_on_damage(reader->history, count_damage, reader);
    reader->rerun = rerun_new(reader->history, INT64_MIN, INT64_MAX);
    reader->tracker = tracker_new(reader->selection);
}

void history_rig_close_reader(struct history_rig_reader *reader)
{
    tracker_free(reader->tracker);
    reading_free(reader->reading);
    selection_release(reader->selection);
    rerun_free(reader->rerun);
    history_close(reader->history);
    buffer_release(&reader->transcript);
}

size_t history_rig_read(struct history_rig_reader *reader, size_t count)
{
    struct error err;

    for (size_t i = 0; i < count; i++) {
        reading_begin(reader->reading, (struct question){reader->selection, ALL_INTERVALS});

        enum rerun_step step = rerun_next(reader->rerun, reader->reading, &err);
        if (step == RERUN_FAILED)
            fail_msg("%s", err.message);
        if (step != RERUN_ROUND)
            return i;
        tracker_begin(reader->tracker, reading_question(reader->reading).time_ns);
        tracker_feed(reader->tracker, reader->reading);

        const struct round round = tracker_round(reader->tracker);
        history_rig_describe(&reader->transcript, &round,
                             reading_recorded(reader->reading).is_priming);
    }
    return count;
}

void history_rig_check(const char *path, struct text transcript)
{
    struct history_rig_reader reader;
    struct text expected;
    struct text actual;

    history_rig_open_reader(&reader, path);
    history_rig_read(&reader, SIZE_MAX);
    assert_int_equal(reader.damage_count, 0);

    struct text rest = buffer_text(&reader.transcript);
    assert_true(transcript.size > 0);
    while (text_next_part(&transcript, '\n', &expected)) {
        assert_true(text_next_part(&rest, '\n', &actual));
        if (!text_equal(actual, expected))
            fail_msg("read\n%.*s\nin place of\n%.*s", TEXT_ARGS(actual), TEXT_ARGS(expected));
    }
    assert_int_equal(rest.size, 0);
    history_rig_close_reader(&reader);
}
