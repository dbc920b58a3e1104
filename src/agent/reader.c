#include "agent/reader.h"

#include "agent/problems.h"
#include "base/calendar.h"
#include "base/quantity.h"
#include "model/match.h"
#include "os/clock.h"

#include <stdlib.h>

enum {
    /* A second, less a timer's jitter. A shorter delay is counted, but not worth a line. */
    SILENCE_MS = 900,
    MAX_BACKOFF_MS = 30000,
};

enum state { IDLE, BUSY, ANSWERED };

struct reader {
    struct reader_setup setup;
    char *host;
    char subject[80];
    struct selection *selection;
    uint32_t wanted; /* the intervals that may want its objects */
    uint32_t owed;   /* those that came due while it could not be asked */
    enum state state;
    bool is_awaited;
    bool is_closed;
    bool is_overdue;  /* this read was still under way when it was due again */
    bool was_overdue; /* and the one before */
    uint32_t asked;
    uint64_t asked_ms;
    uint64_t backoff_ms;
    struct fault fault;
    bool was_only_silent; /* that is all that the log has said of the fault */
    struct problems problems;
    struct reader_health health;

    /* The worker has these while the state is BUSY. */
    struct job job;
    void *source;
    struct reading *reading;
    bool has_succeeded;
    struct error err;
    uint64_t read_ns;
};

static uint64_t now_ms(void)
{
    return clock_monotonic_ns() / NS_PER_MS;
}

static void free_reader(struct reader *reader)
{
    reading_free(reader->reading);
    if (reader->source)
        reader->setup.source_class->close(reader->source);
    problems_release(&reader->problems);
    selection_release(reader->selection);
    free(reader->host);
    free(reader);
}

static void run_read(void *context)
{
    struct reader *reader = context;
    uint64_t start_ns = clock_monotonic_ns();

    reader->has_succeeded =
        reader->setup.source_class->read(reader->source, reader->reading, &reader->err);
    reader->read_ns = clock_monotonic_ns() - start_ns;
}

static void on_read(void *context)
{
    struct reader *reader = context;

    if (reader->is_closed) {
        free_reader(reader);
        return;
    }
    reader->state = ANSWERED;
    reader->is_awaited = false;
    reader->health.reads++;
    reader->health.read_ns += reader->read_ns;
    reader->health.events = reading_event_counts(reader->reading);
    reader->setup.on_answer(reader->setup.context, reader->health.reads == 1);
}

struct reader *reader_open(const struct reader_setup *setup, struct selection *selection)
{
    struct reader *reader = calloc(1, sizeof *reader);

    if (!reader)
        return NULL;
    reader->setup = *setup;
    reader->host = text_duplicate(text_from(setup->host));
    reader->reading = reading_new(setup->host);
    if (!reader->host || !reader->reading) {
        free_reader(reader);
        return NULL;
    }
    reader->is_overdue = true; /* a first read is never a sudden stall */
    reader->job = (struct job){run_read, on_read, reader};
    reader->health = (struct reader_health){.name = setup->source_class->name, .is_up = true};
    snprintf(reader->subject, sizeof reader->subject, "source %s", setup->source_class->name);
    reader_select(reader, selection);
    return reader;
}

void reader_close(struct reader *reader)
{
    if (reader && reader->state == BUSY)
        reader->is_closed = true;
    else if (reader)
        free_reader(reader);
}

static uint32_t wanted_intervals(const struct reader *reader)
{
    const struct source_class *source_class = reader->setup.source_class;
    const struct schema *const *schemas = source_class->schemas;
    const struct selection *selection = reader->selection;
    uint32_t wanted = 0;

    for (size_t i = 0; !schemas && i < selection->rule_count; i++) {
        if (!source_class->may_have ||
            source_class->may_have(reader->setup.options, selection->rules[i].path))
            wanted |= selection_interval_of(selection, &selection->rules[i]);
    }
    for (size_t i = 0; schemas && schemas[i]; i++) {
        struct match *match = match_new(selection, reader->host, schemas[i]);

        wanted |= match ? match_object(match) : ALL_INTERVALS;
        match_free(match);
    }
    return wanted;
}

void reader_select(struct reader *reader, struct selection *selection)
{
    selection_hold(selection);
    selection_release(reader->selection);
    reader->selection = selection;
    reader->wanted = wanted_intervals(reader);
    reader->owed = reader->health.is_used && !reader->wanted && reader->source ? ALL_INTERVALS : 0;
    reader->health.is_used = reader->wanted != 0;
}

/* The first failure is tried again on the next round; then the pause doubles. */
static void fail(struct reader *reader)
{
    uint64_t interval_ms = reader->selection->intervals_ms[0];

    reader->backoff_ms = reader->health.is_up ? 0 : 2 * reader->backoff_ms + interval_ms;
    if (reader->backoff_ms > MAX_BACKOFF_MS)
        reader->backoff_ms = MAX_BACKOFF_MS;
    reader->health.is_up = false;
    reader->health.errors++;
    if (reader->fault.is_raised && reader->was_only_silent)
        log_say(reader->setup.log, LOG_LEVEL_WARNING, "%s: %s", reader->subject,
                reader->err.message);
    reader->was_only_silent = false;
    fault_raise(&reader->fault, reader->setup.log, reader->subject, reader->err.message);
}

void reader_note_deadline(struct reader *reader)
{
    reader->health.late_reads += reader->is_awaited;
}

void reader_note_silence(struct reader *reader)
{
    uint64_t silent_ms = now_ms() - reader->asked_ms;
    struct error cause;

    if (reader->state != BUSY || silent_ms < SILENCE_MS)
        return;
    reader->health.is_up = false;
    reader->was_only_silent |= !reader->fault.is_raised;
    error_set(&cause, "no answer for %s; the other sources go on",
              quantity_duration((silent_ms + 500) / 1000 * 1000).string);
    fault_raise(&reader->fault, reader->setup.log, reader->subject, cause.message);
}

static void start_read(struct reader *reader, int64_t time_ns)
{
    reader->asked = reader->owed;
    reader->asked_ms = now_ms();
    reader->owed = 0;
    if (!reader->source)
        reader->source = reader->setup.source_class->open(reader->setup.options, &reader->err);
    if (!reader->source) {
        fail(reader);
        return;
    }
    reading_begin(reader->reading, (struct question){reader->selection, reader->asked, time_ns,
                                                     reader->setup.is_single_read});
    reader->was_overdue = reader->is_overdue;
    reader->is_overdue = false;
    reader->state = BUSY;
    reader->is_awaited = true;
    workers_submit(reader->setup.workers, &reader->job);
}

void reader_ask(struct reader *reader, uint32_t due, int64_t time_ns)
{
    due &= reader->wanted;
    reader->is_awaited = false;
    reader->owed |= reader->state == IDLE ? due : due & ~reader->asked;
    if (reader->state == BUSY && due & reader->asked) {
        reader->is_overdue = true;
        reader->health.late_reads++;
        reader_note_silence(reader);
    } else if (reader->state == IDLE && reader->owed &&
               now_ms() - reader->asked_ms >= reader->backoff_ms) {
        start_read(reader, time_ns);
    }
}

bool reader_is_awaited(const struct reader *reader)
{
    return reader->is_awaited;
}

bool reader_is_discovering(const struct reader *reader)
{
    return reader->is_awaited && !reader->setup.source_class->schemas;
}

bool reader_is_starting(const struct reader *reader)
{
    return reader->state == BUSY ? reader->health.reads == 0
                                 : reading_has_more_to_come(reader->reading);
}

const struct reading *reader_take(struct reader *reader)
{
    if (reader->state != ANSWERED)
        return NULL;
    reader->state = IDLE;
    if (!reader->has_succeeded) {
        fail(reader);
        return NULL;
    }
    /* After a sudden stall nobody knows when the numbers were read, and a rate from them could be
     * a spike. A source that is always this slow is off by the same amount each time. */
    if ((reader->is_overdue && !reader->was_overdue) ||
        reading_question(reader->reading).selection != reader->selection)
        return NULL;

    reader->backoff_ms = 0;
    reader->health.is_up = true;
    if (!reader->is_overdue)
        fault_clear(&reader->fault, reader->setup.log, reader->subject);
    reader->health.errors += problems_note(&reader->problems, reader->reading, reader->setup.log);
    return reader->reading;
}

void reader_add_schemas(const struct reader *reader, struct survey *survey)
{
    const struct schema *const *schemas = reader->setup.source_class->schemas;

    if (!schemas && reader->state != BUSY)
        survey_add_reading(survey, reader->reading);
    for (size_t i = 0; schemas && schemas[i]; i++)
        survey_add_schema(survey, schemas[i]);
}

struct reader_health reader_health(const struct reader *reader)
{
    struct reader_health health = reader->health;

    health.last_error = mishap_later(&reader->fault.last, &reader->problems.last);
    return health;
}
