#include "agent/sampler.h"

#include "agent/lapses.h"
#include "agent/schedule.h"
#include "base/calendar.h"
#include "base/fault.h"
#include "os/clock.h"

#include <stdlib.h>

enum {
    MAX_WAIT_MS = 5000,       /* for a round's sources; at most 4/5 of the shortest interval */
    PRIMING_WAIT_MS = 1000,   /* a first read opens files and loads libraries */
    STARTING_WAIT_MS = 10000, /* while no source has answered, or one seeks its objects */
    LISTING_WAIT_MS =
        60000, /* likewise, for a single read: that of all of Windows' objects is slow */
    ON_TIME_MS = 50,
};

struct sampler {
    struct sampler_setup setup;
    struct source_options options;
    uv_timer_t timer; /* for the next tick, or during a round for its deadline */
    struct selection *selection;
    struct selection *next_selection; /* waits for the round to end */
    struct schedule schedule;
    struct lapses lapses;
    struct reader **readers; /* ended by NULL */
    struct tracker *tracker;
    struct reading *health_reading;
    struct health health;
    struct tracker_counts counted; /* at the last round */
    struct fault series_loss;
    struct survey survey;
    uint64_t opened_ms;
    bool is_primed;
    bool is_new_selection;
    bool is_closed;

    /* The round under way. */
    bool is_in_round;
    struct tick tick;
    uint32_t due;
    int64_t time_ns;
    uint64_t began_ns;
};

static void on_tick(uv_timer_t *timer);

static uint64_t now_ms(const struct sampler *self)
{
    uv_update_time(self->setup.loop);
    return uv_now(self->setup.loop);
}

static void wake_at(struct sampler *self, uint64_t at_ms, uv_timer_cb callback)
{
    uint64_t now = now_ms(self);

    uv_timer_start(&self->timer, callback, at_ms > now ? at_ms - now : 0, 0);
}

static size_t count_readers(const struct sampler *self, bool (*is)(const struct reader *reader))
{
    size_t count = 0;

    for (size_t i = 0; self->readers[i]; i++)
        count += is(self->readers[i]);
    return count;
}

static bool has_answered(const struct reader *reader)
{
    return reader_health(reader).reads > 0;
}

const struct survey *sampler_survey(struct sampler *sampler)
{
    struct survey *survey = &sampler->survey;

    survey->selection = sampler->selection;
    survey->tracker = sampler->tracker;
    survey->is_live = true;
    survey->schema_count = 0;
    for (size_t i = 0; sampler->readers[i]; i++)
        reader_add_schemas(sampler->readers[i], survey);
    survey_add_reading(survey, sampler->health_reading);
    survey->is_partial = count_readers(sampler, reader_is_starting) > 0 &&
                         uv_now(sampler->setup.loop) - sampler->opened_ms < STARTING_WAIT_MS;
    return survey;
}

static void cook_answers(struct sampler *self)
{
    for (size_t i = 0; self->readers[i]; i++) {
        const struct reading *reading = reader_take(self->readers[i]);

        if (reading)
            tracker_feed(self->tracker, reading);
    }
}

static void count_series(struct sampler *self)
{
    struct tracker_counts counts = tracker_counts(self->tracker);

    if (counts.dropped > self->counted.dropped)
        fault_raise(&self->series_loss, self->setup.log, "series",
                    "some are lost: " TRACKER_LIMITS);
    else if (counts.repeats > self->counted.repeats)
        fault_raise(&self->series_loss, self->setup.log, "series",
                    "some are lost: a source gives one instance twice, and the first counts");
    else
        fault_clear(&self->series_loss, self->setup.log, "series");
    self->counted = counts;
    self->health.series = counts.series;
    self->health.values_lost = counts.dropped + counts.repeats;
}

static void cook_round(struct sampler *self)
{
    tracker_begin(self->tracker, self->time_ns);
    /* Outputs must also forget the series of intervals that there are no more. */
    tracker_set_due(self->tracker, self->is_new_selection ? ALL_INTERVALS : self->due);
    cook_answers(self);
    count_series(self);
    reading_begin(self->health_reading,
                  (struct question){self->selection, self->due, self->time_ns});
    health_read(&self->health, self->health_reading);
    tracker_feed(self->tracker, self->health_reading);
}

static void await_next_tick(struct sampler *self)
{
    if (self->next_selection) {
        /* Ticks of a new, shorter interval that lie in the past were not missed. */
        if (self->next_selection->intervals_ms[0] < self->selection->intervals_ms[0])
            self->schedule.last_ms = now_ms(self);
        selection_release(self->selection);
        self->selection = self->next_selection;
        self->next_selection = NULL;
        self->is_new_selection = true;
        tracker_select(self->tracker, self->selection);
        for (size_t i = 0; self->readers[i]; i++)
            reader_select(self->readers[i], self->selection);
    }
    wake_at(self, schedule_next_ms(&self->schedule, self->selection), on_tick);
}

static void end_round(struct sampler *self)
{
    bool is_priming = !self->is_primed;

    self->health.late_rounds += !is_priming && count_readers(self, reader_is_awaited) > 0;
    for (size_t i = 0; self->readers[i]; i++) {
        if (is_priming)
            reader_note_silence(self->readers[i]);
        else
            reader_note_deadline(self->readers[i]);
    }
    cook_round(self);
    self->is_in_round = false;
    self->is_primed = true;
    self->is_new_selection &= is_priming;
    /* After a slow start, the first round is still a whole interval away. */
    if (is_priming && now_ms(self) - self->opened_ms > self->selection->intervals_ms[0] / 4)
        self->schedule = (struct schedule){now_ms(self), now_ms(self)};

    const struct sampling sampling = {tracker_round(self->tracker), is_priming,
                                      self->tick.intervals & 1, sampler_survey(self)};
    self->setup.on_sampling(self->setup.context, &sampling);
    if (self->is_closed)
        return;
    if (!is_priming) {
        self->health.rounds++;
        self->health.round_ns += clock_monotonic_ns() - self->began_ns;
    }
    await_next_tick(self);
}

/* How long the priming read may take in all. */
static uint64_t priming_patience_ms(const struct sampler *self)
{
    bool is_patient =
        count_readers(self, has_answered) == 0 || count_readers(self, reader_is_discovering) > 0;

    if (self->setup.is_single_read)
        return is_patient ? LISTING_WAIT_MS : STARTING_WAIT_MS;
    return is_patient ? STARTING_WAIT_MS : 0;
}

static void on_deadline(uv_timer_t *timer)
{
    struct sampler *self = timer->data;

    if (!self->is_primed && count_readers(self, reader_is_awaited) > 0 &&
        now_ms(self) - self->opened_ms < priming_patience_ms(self))
        uv_timer_start(timer, on_deadline, PRIMING_WAIT_MS, 0);
    else
        end_round(self);
}

/* An answer between rounds goes out at once, on its own: by the next one it would be stale. It
 * stands for no interval, since it says nothing of the other sources' series. */
static void pass_on_late_answer(struct sampler *self, bool is_first)
{
    tracker_begin(self->tracker, clock_utc_ns());
    tracker_set_due(self->tracker, 0);
    cook_answers(self);

    const struct sampling sampling = {tracker_round(self->tracker),
                                      is_first && self->health.rounds == 0, false,
                                      sampler_survey(self)};
    if (sampling.round.sample_count > 0)
        self->setup.on_sampling(self->setup.context, &sampling);
}

static void on_answer(void *context, bool is_first)
{
    struct sampler *self = context;

    if (self->is_closed)
        return;
    if (!self->is_in_round)
        pass_on_late_answer(self, is_first);
    else if (count_readers(self, reader_is_awaited) == 0)
        end_round(self);
}

static void begin_round(struct sampler *self, uint32_t due, uint64_t wait_ms)
{
    self->began_ns = clock_monotonic_ns();
    self->time_ns = clock_utc_ns();
    /* A round bears the time at which it was due. With the timer's jitter in it, two rounds could
     * fall into one of Graphite's seconds. */
    int64_t late_ns = (int64_t)self->began_ns - (int64_t)self->tick.due_ms * NS_PER_MS;
    if (late_ns > -ON_TIME_MS * NS_PER_MS && late_ns < ON_TIME_MS * NS_PER_MS)
        self->time_ns -= late_ns;

    self->due = due;
    self->is_in_round = true;
    for (size_t i = 0; self->readers[i]; i++)
        reader_ask(self->readers[i], due, self->time_ns);
    uv_timer_start(&self->timer, on_deadline,
                   count_readers(self, reader_is_awaited) > 0 ? wait_ms : 0, 0);
}

static void count_missed_rounds(struct sampler *self)
{
    uint64_t interval_ms = self->selection->intervals_ms[0];
    uint64_t slept_ms =
        lapses_note(&self->lapses, lapses_now(), self->tick.missed * interval_ms, self->setup.log);

    self->health.late_rounds += self->tick.missed + slept_ms / interval_ms;
}

static void on_tick(uv_timer_t *timer)
{
    struct sampler *self = timer->data;
    uint64_t wait_ms = self->selection->intervals_ms[0] / 5 * 4;

    self->tick = schedule_take(&self->schedule, self->selection, now_ms(self));
    count_missed_rounds(self);
    if (self->tick.intervals == 0) {
        await_next_tick(self);
        return;
    }
    begin_round(
        self, self->is_new_selection ? selection_intervals(self->selection) : self->tick.intervals,
        wait_ms < MAX_WAIT_MS ? wait_ms : MAX_WAIT_MS);
}

static bool open_readers(struct sampler *self, const char *host)
{
    size_t count = 0;

    while (source_classes[count])
        count++;
    self->readers = calloc(count + 1, sizeof(struct reader *));
    for (size_t i = 0; self->readers && i < count; i++) {
        const struct reader_setup setup = {
            source_classes[i], &self->options, host, self->setup.workers,
            self->setup.log,   on_answer,      self, self->setup.is_single_read};

        if (!(self->readers[i] = reader_open(&setup, self->selection)))
            return false;
    }
    return self->readers != NULL;
}

struct sampler *sampler_open(const struct sampler_setup *setup, const char *host,
                             const struct source_options *options, struct selection *selection,
                             struct error *err)
{
    struct sampler *self = calloc(1, sizeof *self);

    if (self) {
        *self = (struct sampler){*setup, *options, .selection = selection_hold(selection)};
        uv_timer_init(setup->loop, &self->timer);
        self->timer.data = self;
        self->tracker = tracker_new(selection);
        self->health_reading = reading_new(host);
    }
    if (!self || !self->tracker || !self->health_reading || !open_readers(self, host)) {
        sampler_close(self);
        error_no_memory(err);
        return NULL;
    }
    self->health = (struct health){.readers = self->readers, .outputs = setup->outputs};
    self->lapses = lapses_now();
    self->opened_ms = now_ms(self);
    self->schedule = (struct schedule){self->opened_ms, self->opened_ms};
    self->tick.due_ms = self->opened_ms;
    begin_round(self, selection_intervals(selection), PRIMING_WAIT_MS);
    return self;
}

static void on_closed(uv_handle_t *handle)
{
    struct sampler *self = handle->data;

    tracker_free(self->tracker);
    for (size_t i = 0; self->readers && self->readers[i]; i++)
        reader_close(self->readers[i]);
    reading_free(self->health_reading);
    selection_release(self->selection);
    selection_release(self->next_selection);
    free(self->readers);
    survey_release(&self->survey);
    free(self);
}

void sampler_close(struct sampler *sampler)
{
    if (!sampler)
        return;
    sampler->is_closed = true;
    uv_close((uv_handle_t *)&sampler->timer, on_closed);
}

void sampler_succeed(struct sampler *sampler, struct sampler *former)
{
    if (!former)
        return;
    tracker_succeed(sampler->tracker, former->tracker);
    sampler->is_new_selection = true;
    sampler_close(former);
}

void sampler_select(struct sampler *sampler, const struct source_options *options,
                    struct selection *selection)
{
    sampler->options = *options;
    selection_release(sampler->next_selection);
    sampler->next_selection = selection_hold(selection);
    if (!sampler->is_in_round)
        await_next_tick(sampler);
}

void sampler_read_again(struct sampler *sampler)
{
    if (sampler->is_in_round)
        return;
    sampler->is_primed = false;
    sampler->opened_ms = sampler->tick.due_ms = now_ms(sampler);
    begin_round(sampler, selection_intervals(sampler->selection), PRIMING_WAIT_MS);
}

const struct health *sampler_health(const struct sampler *sampler)
{
    return &sampler->health;
}

bool sampler_is_in_round(const struct sampler *sampler)
{
    return sampler->is_in_round;
}
