#include "agent/agent.h"

#include "agent/misses.h"
#include "agent/sampler.h"
#include "os/signals.h"

#include <stdlib.h>
#include <string.h>

/* Loading a plan reads files, so it is a job. Its memory is its own: a stuck one outlives the
 * agent. */
struct reload {
    struct job job;
    struct agent *agent;
    const struct plan_request *request;
    struct plan *plan;
};

struct agent {
    const struct task *task;
    struct logbook *logbook;
    struct log *log;
    struct plan *plan;
    uv_loop_t loop;
    uv_timer_t time_limit;
    struct workers *workers;
    struct sampler *sampler;
    struct outputs outputs;
    struct misses misses;
    uint64_t rounds;
    enum outcome outcome;
    bool has_matched;
    bool is_reloading;
    bool wants_reload; /* another, after this one */
    bool is_last_round;
    bool is_stopping;
};

static void stop(struct agent *self, enum outcome outcome)
{
    if (self->is_stopping)
        return;
    self->is_stopping = true;
    self->outcome = outcome;
    uv_close((uv_handle_t *)&self->time_limit, NULL);
    sampler_close(self->sampler);
    self->sampler = NULL;
    outputs_close(&self->outputs);
}

static void fail(struct agent *self, const struct error *err)
{
    log_say(self->log, LOG_LEVEL_ERROR, "%s", err->message);
    stop(self, OUTCOME_FAILED);
}

static void on_stop_signal(void *context)
{
    stop(context, OUTCOME_FINE);
}

static void finish(struct agent *self)
{
    stop(self, self->task->needs_match && !self->has_matched ? OUTCOME_FAILED : OUTCOME_FINE);
}

static void on_time_limit(uv_timer_t *timer)
{
    struct agent *self = timer->data;

    self->is_last_round = true;
    if (!sampler_is_in_round(self->sampler))
        finish(self);
}

static void on_primed(struct agent *self, const struct sampling *sampling)
{
    const struct task *task = self->task;

    outputs_prime(&self->outputs, &sampling->round);
    if (task->inspect)
        task->inspect(task->context, sampling->survey, &sampling->round);
    if (task->inspect || self->is_last_round ||
        (task->needs_match && !self->has_matched && !sampling->survey->is_partial))
        finish(self);
    else if (task->duration_ms > 0 && !uv_is_active((uv_handle_t *)&self->time_limit))
        uv_timer_start(&self->time_limit, on_time_limit, task->duration_ms, 0);
}

static bool awaits_events(const struct survey *survey)
{
    for (size_t i = 0; i < survey->selection->rule_count; i++) {
        const struct rule *rule = &survey->selection->rules[i];

        if (rule->interval_ms > 0 && survey_awaits(survey, rule->path))
            return true;
    }
    return false;
}

static void on_sampling(void *context, const struct sampling *sampling)
{
    struct agent *self = context;
    struct error err;

    self->has_matched = self->has_matched || sampling->round.sample_count > 0 ||
                        (self->task->needs_match && awaits_events(sampling->survey));
    /* Paths that a page has added are the page's to explain. */
    if (self->task->reports_misses && sampling->survey->selection == self->plan->selection)
        misses_report(&self->misses, sampling->survey, self->log);
    if (sampling->is_priming)
        on_primed(self, sampling);
    else if (!outputs_send(&self->outputs, &sampling->round, &err))
        fail(self, &err);
    else if (self->is_last_round ||
             (sampling->is_counted && ++self->rounds == self->task->max_rounds))
        finish(self);
}

static struct sampler *open_sampler(struct agent *self, const struct plan *plan, struct error *err)
{
    const struct sampler_setup setup = {
        .loop = &self->loop,
        .workers = self->workers,
        .log = self->log,
        .outputs = &self->outputs,
        .is_single_read = self->task->inspect != NULL,
        .on_sampling = on_sampling,
        .context = self,
    };

    return sampler_open(&setup, plan->host, &plan->sources, plan->selection, err);
}

static bool open_outputs(struct agent *self, const struct plan *plan, struct error *err)
{
    if (self->task->inspect)
        return true;
    if (self->task->printer)
        return outputs_change(&self->outputs, self->task->printer, 1, NULL, err);
    if (plan->output_count == 0)
        return error_set(err, "there is nowhere to send");
    return outputs_change(&self->outputs, plan->outputs, plan->output_count, &plan->spool, err);
}

/* A run that only looks leaves the service's log file alone. */
static bool open_log(struct agent *self, const struct plan *plan, struct error *err)
{
    struct log_options options = plan->log;

    if (self->task->is_dry_run || self->task->inspect || self->task->printer)
        options.file = NULL;
    return logbook_configure(self->logbook, &options, err);
}

/* Changes to the plan wholly, and takes it over, or not at all. */
static bool adopt(struct agent *self, struct plan *plan, struct error *err)
{
    const struct plan *former = self->plan;
    struct sampler *sampler = NULL;
    struct error ignored;

    if (!open_log(self, plan, err))
        return false;
    bool is_same_machine = former && strcmp(former->host, plan->host) == 0 &&
                           source_options_equal(&former->sources, &plan->sources);
    if ((!is_same_machine && !(sampler = open_sampler(self, plan, err))) ||
        !open_outputs(self, plan, err)) {
        sampler_close(sampler);
        if (former)
            open_log(self, former, &ignored);
        return false;
    }

    if (sampler) {
        sampler_succeed(sampler, self->sampler);
        self->sampler = sampler;
    } else {
        sampler_select(self->sampler, &plan->sources, plan->selection);
    }
    plan_free(self->plan);
    self->plan = plan;
    return true;
}

static void on_reload_signal(void *context);

static void load_plan(void *context)
{
    struct reload *reload = context;

    reload->plan = plan_load(reload->request);
}

static bool take_reloaded(struct agent *self, struct plan *plan, struct error *err)
{
    if (!plan)
        return error_no_memory(err);
    if (!plan_report(plan, self->log))
        return error_set(err, "they have mistakes");
    return adopt(self, plan, err);
}

static void on_plan_loaded(void *context)
{
    struct reload *reload = context;
    struct agent *self = reload->agent;
    struct plan *plan = reload->plan;
    struct error err;

    free(reload);
    self->is_reloading = false;
    if (self->is_stopping) {
        plan_free(plan);
        return;
    }
    if (take_reloaded(self, plan, &err)) {
        log_say(self->log, LOG_LEVEL_INFO, "settings reloaded");
    } else {
        log_say(self->log, LOG_LEVEL_ERROR, "settings not reloaded, keeping the old ones: %s",
                err.message);
        plan_free(plan);
    }
    if (self->wants_reload)
        on_reload_signal(self);
}

static void on_reload_signal(void *context)
{
    struct agent *self = context;

    self->wants_reload = self->is_reloading;
    if (self->is_reloading || self->is_stopping)
        return;

    struct reload *reload = malloc(sizeof *reload);
    if (!reload) {
        log_say(self->log, LOG_LEVEL_ERROR, "settings not reloaded: out of memory");
        return;
    }
    *reload = (struct reload){{load_plan, on_plan_loaded, reload}, self, self->task->reload};
    self->is_reloading = true;
    workers_submit(self->workers, &reload->job);
}

static bool start(struct agent *self, struct plan *plan, struct error *err)
{
    const struct task *task = self->task;
    const struct signal_listener listener = {on_stop_signal, task->reload ? on_reload_signal : NULL,
                                             self};

    if (!(self->workers = workers_open(&self->loop, err)))
        return false;
    self->outputs.context = (struct sink_context){
        .loop = &self->loop,
        .workers = self->workers,
        .log = self->log,
        .echo = task->has_echo || task->is_dry_run ? stdout : NULL,
        .is_dry_run = task->is_dry_run,
        .agent = self,
    };
    if (!signals_listen(&self->loop, listener, err) || !adopt(self, plan, err))
        return false;
    /* The plan's warnings were said before there was a file to keep them. */
    if (self->logbook->file)
        plan_report(plan, self->log);
    return true;
}

enum outcome agent_run(struct plan *plan, const struct task *task, struct logbook *logbook)
{
    struct agent self = {.task = task, .logbook = logbook, .log = &logbook->log};
    struct error err;

    int status = uv_loop_init(&self.loop);
    if (status != 0) {
        log_say(self.log, LOG_LEVEL_ERROR, "cannot start: %s", uv_strerror(status));
        plan_free(plan);
        return OUTCOME_FAILED;
    }
    uv_timer_init(&self.loop, &self.time_limit);
    self.time_limit.data = &self;
    if (!start(&self, plan, &err)) {
        fail(&self, &err);
        self.plan = plan;
    }
    uv_run(&self.loop, UV_RUN_DEFAULT);

    signals_close();
    workers_close(self.workers);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    uv_loop_close(&self.loop);
    misses_release(&self.misses);
    plan_free(self.plan);
    return self.outcome;
}

const struct plan *agent_plan(const struct agent *agent)
{
    return agent->plan;
}

struct sampler *agent_sampler(const struct agent *agent)
{
    return agent->sampler;
}
