#include "agent/inquiry.h"

#include "agent/playback.h"
#include "base/calendar.h"
#include "base/damage.h"
#include "os/clock.h"
#include "os/progress.h"
#include "os/signals.h"
#include "sources/events/streams.h"
#include "sources/logs/sample_rows.h"

#include <inttypes.h>

/* After a request to stop, for the events before it to come through. */
enum { DRAIN_MS = 1000 };

struct answering {
    const struct inquiry *inquiry;
    struct log *log;
    struct query_run *run;
    struct damage damage;
    bool has_failed; /* and err says why */
    struct error err;

    /* Of the result. */
    uint64_t windows;
    int64_t window_ns;

    /* Of events. */
    struct event_handler handler;
    int64_t since_ns, until_ns;
    int64_t progress_ns;
    bool has_progress; /* in this pump */
    bool has_event;

    /* Of counters. */
    struct sample_rows *samples;
    bool has_enough;
};

/* --- The result ----------------------------------------------------------------------------- */

/* How many of the rows lie in the windows that are wanted. */
static size_t count_wanted(struct answering *self, const struct row_batch *rows)
{
    const struct query_result *result = query_result(self->inquiry->query);
    const struct column *starts = NULL;

    for (size_t i = 0; i < result->column_count; i++)
        starts = result->columns[i].role == ROLE_WINDOW ? &rows->columns[i] : starts;
    for (size_t row = 0; row < rows->row_count; row++) {
        int64_t window_ns = starts ? column_get(starts, row).integer : 0;

        self->windows += !starts || self->windows == 0 || window_ns != self->window_ns;
        self->window_ns = window_ns;
        if (self->windows > self->inquiry->max_windows)
            return row;
    }
    return rows->row_count;
}

static bool on_rows(void *context, const struct row_batch *rows)
{
    struct answering *self = context;
    const struct inquiry *inquiry = self->inquiry;
    struct row_batch wanted = {rows->columns, inquiry->max_windows > 0 ? count_wanted(self, rows)
                                                                       : rows->row_count};

    if (!self->has_failed && wanted.row_count > 0)
        self->has_failed = !inquiry->on_rows(inquiry->context, &wanted, &self->err);
    return !self->has_failed && wanted.row_count == rows->row_count &&
           !(inquiry->has_enough && *inquiry->has_enough) &&
           (inquiry->max_windows == 0 || self->windows < inquiry->max_windows ||
            query_result(inquiry->query)->window_ns > 0);
}

static void on_damage(void *context, const struct error *cause)
{
    struct answering *self = context;
    const char *path = self->inquiry->path;

    damage_note(&self->damage,
                !path                           ? "events"
                : text_is(text_from(path), "-") ? "standard input"
                                                : path,
                cause->message);
}

/* --- Events --------------------------------------------------------------------------------- */

static void end_by(struct answering *self, int64_t time_ns)
{
    if (self->until_ns > time_ns)
        self->until_ns = time_ns;
}

/* A file's duration counts from its first event. */
static bool is_in_range(struct answering *self, int64_t time_ns)
{
    if (time_ns < self->since_ns)
        return false;
    if (!self->has_event && self->inquiry->duration_ms > 0 && !self->inquiry->events.follows)
        end_by(self, time_ns + (int64_t)self->inquiry->duration_ms * NS_PER_MS);
    self->has_event = true;
    return time_ns < self->until_ns;
}

static void on_event(void *context, const struct event *event)
{
    struct answering *self = context;

    if (is_in_range(self, event->time_ns))
        self->handler.on_event(self->handler.context, event);
}

static void on_transfer(void *context, const struct transfer *transfer)
{
    struct answering *self = context;

    /* A live one may stand for a part of a window, and bear the time of its start. */
    if (self->inquiry->path ? is_in_range(self, transfer->time_ns)
                            : transfer->time_ns < self->until_ns)
        self->handler.on_transfer(self->handler.context, transfer);
}

static void on_progress(void *context, int64_t time_ns)
{
    struct answering *self = context;

    self->progress_ns = time_ns;
    self->has_progress = true;
    query_run_progress(self->run, time_ns);
}

static void on_lost(void *context, uint64_t count)
{
    struct answering *self = context;

    self->handler.on_lost(self->handler.context, count);
}

/* What goes on now ends by the clock, whether or not anything happens. */
static void limit_live_time(struct answering *self)
{
    const struct inquiry *inquiry = self->inquiry;
    int64_t window_ns = query_result(inquiry->query)->window_ns;
    int64_t now_ns = clock_utc_ns();

    if (inquiry->duration_ms > 0)
        end_by(self, now_ns + (int64_t)inquiry->duration_ms * NS_PER_MS);
    if (inquiry->max_windows > 0 && window_ns > 0 &&
        inquiry->max_windows < (uint64_t)((INT64_MAX - now_ns) / window_ns))
        end_by(self,
               calendar_round_down(now_ns, window_ns) + (int64_t)inquiry->max_windows * window_ns);
}

static bool pump_events(struct answering *self, struct events *events, struct progress *bar)
{
    const struct inquiry *inquiry = self->inquiry;
    const struct event_handler handler = {self->handler.on_event ? on_event : NULL,
                                          self->handler.on_transfer ? on_transfer : NULL,
                                          on_progress,
                                          on_lost,
                                          on_damage,
                                          self};
    uint64_t deadline_ns = UINT64_MAX;
    enum pump_step step = PUMP_MORE;

    while (step == PUMP_MORE && query_run_check(self->run) && self->progress_ns < self->until_ns &&
           clock_monotonic_ns() < deadline_ns) {
        if (!inquiry->is_in_background && signals_stop_is_requested() &&
            deadline_ns == UINT64_MAX) {
            end_by(self, clock_utc_ns());
            deadline_ns = inquiry->path ? 0 : clock_monotonic_ns() + DRAIN_MS * NS_PER_MS;
        }
        self->has_progress = false;
        step = events_pump(events, &handler, &self->err);
        if (bar)
            progress_update(bar, input_offset(events_input(events)));
        else if (inquiry->on_pause && self->has_progress && !self->has_failed &&
                 step != PUMP_FAILED)
            self->has_failed = !inquiry->on_pause(inquiry->context, &self->err);
    }
    return step != PUMP_FAILED && !self->has_failed;
}

static bool feed_events(struct answering *self)
{
    const struct inquiry *inquiry = self->inquiry;
    struct event_request request = inquiry->events;
    struct progress bar = {0};

    request.scan = *query_scan(inquiry->query);
    request.zone = inquiry->file.zone;
    request.code_page = inquiry->file.code_page;
    request.log = self->log;
    self->handler = query_run_handler(self->run);

    struct events *events = events_open(&request, inquiry->path, &self->err);
    if (!events)
        return false;

    const struct input *input = events_input(events);
    bool has_size = input && !request.follows && input_size(input) > 0;
    if (has_size && !inquiry->is_in_background)
        progress_start(&bar, self->log, input_size(input), true);
    else if (!input || request.follows)
        limit_live_time(self);

    bool is_well = pump_events(self, events, has_size ? &bar : NULL);
    progress_end(&bar);
    events_close(events);
    return is_well;
}

/* --- Counters ------------------------------------------------------------------------------- */

static bool wants_chunk(void *context)
{
    struct answering *self = context;

    return query_run_check(self->run) &&
           (self->inquiry->is_in_background || !signals_stop_is_requested());
}

static bool feed_recording(struct answering *self)
{
    struct history *history = history_open(self->inquiry->path, &self->err);

    if (!history)
        return false;
    history_on_damage(history, on_damage, self);
    history_on_chunk(history, wants_chunk, self);

    bool is_well = sample_rows_feed_history(self->samples, history, self->since_ns, self->until_ns,
                                            &self->err);
    history_close(history);
    return is_well;
}

static void feed_round(void *context, const struct survey *survey, const struct round *round)
{
    struct answering *self = context;

    (void)survey;
    self->has_failed |= !sample_rows_feed_round(self->samples, round, &self->err);
    self->has_enough = self->has_failed || !query_run_is_hungry(self->run);
}

/* A playback logs its own failure. */
static enum outcome feed_counters(struct answering *self)
{
    const struct inquiry *inquiry = self->inquiry;
    const struct task task = {.duration_ms = inquiry->duration_ms,
                              .file = inquiry->file,
                              .inspect = feed_round,
                              .context = self,
                              .has_enough = &self->has_enough};

    if (!(self->samples = sample_rows_new(inquiry->query, self->run)))
        self->has_failed = !error_no_memory(&self->err);
    else if (inquiry->is_in_background ||
             (inquiry->duration_ms == 0 && replay_is_recording(inquiry->path)))
        self->has_failed |= inquiry->path && !feed_recording(self);
    else
        return playback_run(inquiry->path, inquiry->plan, &task, self->log);
    return OUTCOME_FINE;
}

/* --- The whole ------------------------------------------------------------------------------ */

static void sum_up(const struct answering *self)
{
    struct event_counts counts = query_run_counts(self->run).rows;
    struct error warning;

    damage_sum_up(&self->damage);
    for (size_t position = 0; query_run_next_missing(self->run, &position, &warning);)
        log_say(self->log, LOG_LEVEL_WARNING, "%s", warning.message);
    if (counts.lost > 0)
        log_say(self->log, LOG_LEVEL_WARNING, "events lost or skipped: %" PRIu64, counts.lost);
    if (counts.late > 0)
        log_say(self->log, LOG_LEVEL_WARNING,
                "events that came after their window, and made further rows for it: %" PRIu64,
                counts.late);
}

static enum outcome answer(struct answering *self)
{
    enum table_kind table = query_scan(self->inquiry->query)->table;
    enum outcome outcome = OUTCOME_FINE;
    struct error err;

    if (!self->inquiry->is_in_background)
        signals_install(false);
    if (table == TABLE_TCP || table == TABLE_EVENTS)
        self->has_failed |= !feed_events(self);
    else
        outcome = feed_counters(self);
    if (outcome == OUTCOME_FAILED || self->has_failed)
        return OUTCOME_FAILED;
    if (!query_run_finish(self->run, &err)) {
        self->has_failed = true;
        self->err = err;
    }
    sum_up(self);
    return self->damage.count > 0 ? OUTCOME_DAMAGED : outcome;
}

enum outcome inquiry_run(const struct inquiry *inquiry, struct log *log)
{
    struct answering self = {
        .inquiry = inquiry,
        .log = log,
        .damage = {log},
        .since_ns = inquiry->file.since_ns,
        .until_ns = inquiry->file.until_ns,
        .progress_ns = INT64_MIN,
    };
    struct query_limits limits = inquiry->limits;
    enum outcome outcome = OUTCOME_FAILED;

    limits.keeps_late = true;
    self.run = query_run_open(inquiry->query, limits,
                              (struct query_receiver){on_rows, .context = &self}, &self.err);
    if (self.run)
        outcome = answer(&self);
    if (!self.run || self.has_failed) {
        log_say(log, LOG_LEVEL_ERROR, "%s", self.err.message);
        outcome = OUTCOME_FAILED;
    }
    if (inquiry->has_passed_limit)
        *inquiry->has_passed_limit = !self.run || query_run_failure(self.run);
    sample_rows_free(self.samples);
    query_run_close(self.run);
    return outcome;
}
