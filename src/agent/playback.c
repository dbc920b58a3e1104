#include "agent/playback.h"

#include "agent/misses.h"
#include "base/calendar.h"
#include "base/damage.h"
#include "os/signals.h"
#include "sources/logs/replay.h"

struct playback {
    const struct plan *plan;
    const struct task *task;
    struct log *log;
    struct replay *replay;
    struct reading *reading;
    struct tracker *tracker;
    struct survey survey;
    struct outputs outputs;
    struct misses misses;
    int64_t first_ns;
    uint64_t rounds; /* that had a series */
    struct damage damage;
};

static void report_damage(struct playback *self)
{
    const struct problem *problem;

    for (size_t position = 0; (problem = reading_next_problem(self->reading, &position));)
        damage_note(&self->damage, problem->subject, problem->cause.message);
}

static bool is_past_duration(struct playback *self, int64_t time_ns)
{
    if (self->rounds == 0)
        self->first_ns = time_ns;
    return self->task->duration_ms > 0 && time_ns > self->first_ns &&
           ((uint64_t)time_ns - (uint64_t)self->first_ns) / NS_PER_MS > self->task->duration_ms;
}

static bool play_moment(struct playback *self, int64_t time_ns, struct error *err)
{
    tracker_begin(self->tracker, time_ns);
    tracker_feed(self->tracker, self->reading);
    misses_note_matches(&self->misses, &self->survey);

    const struct round round = tracker_round(self->tracker);
    if (time_ns < self->task->file.since_ns || (round.sample_count == 0 && self->rounds == 0))
        return true;
    self->rounds++;
    if (self->task->inspect)
        self->task->inspect(self->task->context, &self->survey, &round);
    return outputs_send(&self->outputs, &round, err);
}

static bool play(struct playback *self, struct error *err)
{
    struct selection *selection = self->plan->selection;
    uint64_t max_rounds = self->task->max_rounds;

    while (!signals_stop_is_requested() && !(self->task->has_enough && *self->task->has_enough) &&
           (max_rounds == 0 || self->rounds < max_rounds)) {
        reading_begin(self->reading, (struct question){selection, ALL_INTERVALS});

        enum replay_step step = replay_next(self->replay, self->reading, err);
        int64_t time_ns = reading_question(self->reading).time_ns;
        report_damage(self);
        if (step != REPLAY_MOMENT)
            return step == REPLAY_END;
        if (time_ns >= self->task->file.until_ns || is_past_duration(self, time_ns))
            break;
        if (!play_moment(self, time_ns, err))
            return false;
    }
    return true;
}

static enum outcome conclude(struct playback *self)
{
    damage_sum_up(&self->damage);
    if (signals_stop_is_requested())
        return OUTCOME_FINE;
    survey_add_reading(&self->survey, self->reading);
    if (self->task->reports_misses)
        misses_report(&self->misses, &self->survey, self->log);
    if (self->damage.count > 0)
        return OUTCOME_DAMAGED;
    return self->task->needs_match && self->rounds == 0 ? OUTCOME_FAILED : OUTCOME_FINE;
}

static bool start(struct playback *self, const char *path, struct error *err)
{
    self->reading = reading_new(self->plan->host);
    self->tracker = tracker_new(self->plan->selection);
    self->survey = (struct survey){self->plan->selection, self->tracker};
    if (!self->reading || !self->tracker)
        return error_no_memory(err);
    signals_install(false);
    return (self->replay = replay_open(path, &self->task->file, err)) &&
           outputs_change(&self->outputs, self->task->printer, self->task->printer ? 1 : 0, NULL,
                          err);
}

enum outcome playback_run(const char *path, const struct plan *plan, const struct task *task,
                          struct log *log)
{
    struct playback self = {plan, task, log, .outputs = {.context = {.log = log}}, .damage = {log}};
    enum outcome outcome = OUTCOME_FAILED;
    struct error err;

    if (start(&self, path, &err) && play(&self, &err))
        outcome = conclude(&self);
    else
        log_say(log, LOG_LEVEL_ERROR, "%s", err.message);

    outputs_close(&self.outputs);
    misses_release(&self.misses);
    survey_release(&self.survey);
    tracker_free(self.tracker);
    reading_free(self.reading);
    replay_close(self.replay);
    return outcome;
}
