#include "agent/agent.h"
#include "cli/pipeline.h"
#include "cli/service.h"
#include "os/signals.h"

enum { MAX_CAUSE_BYTES = 8 << 10 };

/* Stands between the log and its writer, and remembers the errors that explain a failure. */
struct run {
    const struct service_places *places;
    struct logbook *logbook;
    struct log writer;
    struct buffer cause;
    bool is_loaded; /* from then on, only the last error can be the cause */
};

static void write_and_remember(void *context, enum log_level level, const char *message)
{
    struct run *run = context;

    run->writer.write(run->writer.context, level, message);
    if (level != LOG_LEVEL_ERROR)
        return;
    if (run->is_loaded)
        buffer_truncate(&run->cause, 0);
    buffer_add_format(&run->cause, "%s%s", run->cause.size > 0 ? "\n" : "", message);
}

struct plan_request service_plan_request(const struct service_places *places)
{
    struct plan_request request = pipeline_request(&(struct arguments){0});

    request.config_path = places->config;
    request.default_log_file = places->log_file[0] ? places->log_file : NULL;
    return request;
}

static enum outcome run_agent(struct run *run)
{
    const struct plan_request request = service_plan_request(run->places);
    const struct task task = {.reload = &request, .reports_misses = true};
    struct log_options first_log = log_defaults;
    struct error ignored;
    struct plan *plan;

    /* So that the config's mistakes are logged. If this file cannot be opened and the config names
     * no other, the agent will say so. */
    first_log.file = request.default_log_file;
    logbook_configure(run->logbook, &first_log, &ignored);

    if (pipeline_load(&request, &run->logbook->log, &plan) != OUTCOME_FINE) {
        plan_free(plan);
        return OUTCOME_FAILED;
    }
    run->is_loaded = true;
    signals_ignore_broken_pipes();
    return agent_run(plan, &task, run->logbook);
}

static int work(void *context)
{
    struct run *run = context;
    struct log *log = &run->logbook->log;

    run->writer = *log;
    *log = (struct log){log->level, write_and_remember, run};
    enum outcome outcome = run_agent(run);
    *log = run->writer;

    if (outcome != OUTCOME_FINE)
        service_report_failure(buffer_string(&run->cause));
    buffer_release(&run->cause);
    return (int)outcome;
}

enum outcome service_run_action(const struct arguments *arguments,
                                const struct service_places *places, struct logbook *logbook)
{
    struct run run = {places, logbook, .cause = {.limit = MAX_CAUSE_BYTES}};
    struct error err;
    int status;

    (void)arguments;
    if (!service_host(work, &run, &status, &err))
        return command_fail(&logbook->log, err.message);
    return (enum outcome)status;
}
