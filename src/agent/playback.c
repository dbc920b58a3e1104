#include "agent/playback.h"

#include "agent/misses.h"
#include "agent/pacer.h"
#include "agent/player.h"
#include "base/calendar.h"
#include "model/blender.h"
#include "os/progress.h"
#include "os/signals.h"

#include <stdlib.h>

struct playback {
    const struct plan *plan;
    const struct task *task;
    struct log *log;
    struct player *players;
    size_t player_count;
    struct blender *blender; /* NULL if one file's rounds go out as they are */
    int64_t window_ns;       /* the time of the round that the blender is making */
    struct survey survey;
    struct outputs outputs;
    struct pacer pacer;
    bool is_paced;
    struct misses misses;
    struct damage damage;
    struct progress progress;
    bool has_moments; /* within the range */
    int64_t first_ns;
    uint64_t rounds; /* from the first that had a series */
};

static bool wants_more(const struct playback *self)
{
    const struct task *task = self->task;

    return !signals_stop_is_requested() && !(task->has_enough && *task->has_enough) &&
           (task->max_rounds == 0 || self->rounds < task->max_rounds);
}

static bool send_round(struct playback *self, struct round round, struct error *err)
{
    if (!wants_more(self) || (round.sample_count == 0 && (self->rounds == 0 || self->blender)))
        return true;
    self->rounds++;
    if (self->task->inspect)
        self->task->inspect(self->task->context, &self->survey, &round);
    return outputs_send(&self->outputs, &round, err) &&
           (!self->is_paced || pacer_keep_pace(&self->pacer, err));
}

static bool is_past_duration(const struct playback *self, int64_t time_ns)
{
    return self->has_moments && self->task->duration_ms > 0 && time_ns > self->first_ns &&
           ((uint64_t)time_ns - (uint64_t)self->first_ns) / NS_PER_MS > self->task->duration_ms;
}

static bool take_round(struct playback *self, size_t index, struct error *err)
{
    const struct player *player = &self->players[index];
    const struct round *round = &player->round;
    bool is_in_range = round->time_ns >= self->task->file.since_ns;

    self->survey.tracker = player->tracker;
    misses_note_matches(&self->misses, &self->survey);
    if (!is_in_range || player->is_priming) {
        if (self->blender)
            blender_pass(self->blender, index, round);
        else if (is_in_range)
            outputs_prime(&self->outputs, round);
        return true;
    }
    if (!self->has_moments)
        self->first_ns = round->time_ns;
    self->has_moments = true;
    return self->blender ? blender_add(self->blender, index, round, err)
                         : send_round(self, *round, err);
}

/* Text logs count in milliseconds, so that is what two files must share to repeat each other. */
static bool is_at(const struct player *player, int64_t time_ns)
{
    return player->has_round && calendar_round_down(player->round.time_ns, NS_PER_MS) ==
                                    calendar_round_down(time_ns, NS_PER_MS);
}

static bool end_window(struct playback *self, struct error *err)
{
    return !self->blender || send_round(self, blender_take(self->blender, self->window_ns), err);
}

static bool play_moment(struct playback *self, int64_t time_ns, struct error *err)
{
    int64_t every_ns = (int64_t)self->task->file.every_ms * NS_PER_MS;
    int64_t window_ns = every_ns > 0 ? calendar_round_down(time_ns, every_ns) : time_ns;

    if (window_ns != self->window_ns && !end_window(self, err))
        return false;
    self->window_ns = window_ns;
    if (self->blender)
        blender_begin_moment(self->blender);
    for (size_t i = 0; i < self->player_count; i++) {
        if (is_at(&self->players[i], time_ns) &&
            (!take_round(self, i, err) ||
             (wants_more(self) && !player_advance(&self->players[i], &self->damage, err))))
            return false;
    }
    return every_ns > 0 || end_window(self, err);
}

/* False when all files have ended. */
static bool find_next_moment(struct playback *self, int64_t *time_ns)
{
    uint64_t done_bytes = 0;
    bool is_found = false;

    for (size_t i = 0; i < self->player_count; i++) {
        const struct player *player = &self->players[i];

        done_bytes += input_offset(replay_input(player->replay));
        if (player->has_round && (!is_found || player->round.time_ns < *time_ns))
            *time_ns = player->round.time_ns;
        is_found |= player->has_round;
    }
    progress_update(&self->progress, done_bytes);
    return is_found;
}

/* After the outputs are open, since one of them may stand before the log too. */
static void start_progress(struct playback *self)
{
    const struct task *task = self->task;
    uint64_t total_bytes = 0;

    for (size_t i = 0; i < self->player_count; i++)
        total_bytes += input_size(replay_input(self->players[i].replay));
    progress_start(&self->progress, self->log, total_bytes,
                   !task->output_path && !task->prints_at_end &&
                       (task->printer || task->has_echo || task->is_dry_run ||
                        (task->inspect && !task->summary)));
}

static bool play(struct playback *self, struct error *err)
{
    int64_t time_ns = 0;

    start_progress(self);
    for (size_t i = 0; i < self->player_count; i++) {
        if (!player_advance(&self->players[i], &self->damage, err))
            return false;
    }
    while (wants_more(self) && find_next_moment(self, &time_ns) &&
           !is_past_duration(self, time_ns)) {
        if (!play_moment(self, time_ns, err))
            return false;
    }
    return end_window(self, err);
}

static void explain_gaps(struct playback *self)
{
    const struct replay_options *file = &self->task->file;
    bool has_range = file->since_ns != INT64_MIN || file->until_ns != INT64_MAX;

    damage_sum_up(&self->damage);
    if (!self->has_moments && self->task->summary && replay_holds_events(self->players[0].replay))
        return;
    if (!self->has_moments) {
        log_say(self->log, LOG_LEVEL_WARNING, "there are no samples%s",
                has_range ? " in that range of time; 'tacho info' shows the file's" : "");
        return;
    }
    for (size_t i = 0; i < self->player_count; i++)
        survey_add_reading(&self->survey, self->players[i].reading);
    if (self->task->reports_misses)
        misses_report(&self->misses, &self->survey, self->log);
}

static bool finish(struct playback *self, struct error *err)
{
    const char *file = self->task->is_output_hidden ? NULL : self->task->output_path;

    if (!signals_stop_is_requested())
        explain_gaps(self);
    if (file && self->rounds == 0 && !signals_stop_is_requested())
        return error_set(err, "%s is not written, since it would be empty", file);
    if (signals_stop_is_requested())
        return !file || error_set(err, "stopped, so %s is not written", file);
    return outputs_finish(&self->outputs, err) &&
           (!self->is_paced || pacer_drain(&self->pacer, err));
}

static enum outcome outcome_of(const struct playback *self)
{
    if (signals_stop_is_requested())
        return OUTCOME_FINE;
    if (self->damage.count > 0)
        return OUTCOME_DAMAGED;
    return self->task->needs_match && self->rounds == 0 ? OUTCOME_FAILED : OUTCOME_FINE;
}

static bool open_players(struct playback *self, const char *const *paths, size_t count,
                         struct error *err)
{
    const struct task *task = self->task;
    bool blends = count > 1 || task->file.every_ms > 0;

    if (!(self->players = calloc(count, sizeof *self->players)) ||
        (blends && !(self->blender = blender_new(count))))
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct player *player = &self->players[self->player_count++];

        if (!player_open(player, paths[i], self->plan, &task->file, err))
            return false;

        const struct input *input = replay_input(player->replay);
        if (task->output_path && input_is_file(input, task->output_path))
            return error_set(err, "%s is an input too; write to another file", task->output_path);
    }
    self->survey = (struct survey){self->plan->selection, self->players[0].tracker};
    return true;
}

static bool open_outputs(struct playback *self, struct error *err)
{
    const struct task *task = self->task;
    const struct plan *plan = self->plan;

    if (task->printer || task->inspect)
        return outputs_change(&self->outputs, task->printer, task->printer ? 1 : 0, NULL, err);
    self->outputs.context.echo = task->has_echo || task->is_dry_run ? stdout : NULL;
    self->outputs.context.is_dry_run = task->is_dry_run;
    self->is_paced = !task->is_dry_run;
    return pacer_open(&self->pacer, &self->outputs, task->patience_ms, err) &&
           outputs_change(&self->outputs, plan->outputs, plan->output_count, NULL, err);
}

static void release(struct playback *self)
{
    outputs_close(&self->outputs);
    pacer_close(&self->pacer);
    misses_release(&self->misses);
    survey_release(&self->survey);
    blender_free(self->blender);
    for (size_t i = 0; i < self->player_count; i++)
        player_close(&self->players[i]);
    free(self->players);
}

enum outcome playback_merge(const char *const *paths, size_t count, const struct plan *plan,
                            const struct task *task, struct log *log)
{
    struct playback self = {plan, task, log, .outputs = {.context = {.log = log}}, .damage = {log}};
    struct error err;

    signals_install(false);
    if (task->output_path)
        signals_allow_tidying();

    bool is_done = open_players(&self, paths, count, &err) && open_outputs(&self, &err) &&
                   play(&self, &err) && finish(&self, &err);
    enum outcome outcome = is_done ? outcome_of(&self) : OUTCOME_FAILED;

    progress_end(&self.progress);
    if (!is_done)
        log_say(log, LOG_LEVEL_ERROR, "%s", err.message);
    if (is_done && task->summary)
        *task->summary = (struct file_summary){
            replay_kind(self.players[0].replay), input_size(replay_input(self.players[0].replay)),
            self.damage.count, replay_holds_events(self.players[0].replay),
            replay_holds_tcp(self.players[0].replay)};
    release(&self);
    return outcome;
}

enum outcome playback_run(const char *path, const struct plan *plan, const struct task *task,
                          struct log *log)
{
    return playback_merge(&path, 1, plan, task, log);
}
