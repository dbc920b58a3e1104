#include "agent/agent.h"
#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "os/browser.h"
#include "os/file.h"
#include "os/scratch.h"
#include "os/signals.h"
#include "sinks/history/recorder.h"
#include "web/page.h"
#include "web/site.h"

#include <stdlib.h>

/* Of the temporary history. */
enum { KEEP_MS = 24 * 60 * 60 * 1000, MAX_HISTORY_BYTES = 256 << 20, MAX_URL_BYTES = 512 };

static const struct flag address_flag = {"--listen", 0, "ADDR:PORT",
                                         "serve there; by default on a free port of loopback",
                                         .option = {.kind = OPTION_NAME}};
static const struct flag no_browser_flag = {"--no-browser", 0, NULL, "only print the address"};

struct view {
    const struct arguments *arguments;
    struct logbook *logbook;
    const char *path;         /* NULL for this machine */
    struct flag_value *flags; /* with the plain arguments that are paths */
    size_t flag_count;
    struct replay_options file;
    struct viewing viewing;
    struct plan *plan;
};

static void announce(const struct viewing *viewing, const char *url, struct log *log)
{
    char entrance[MAX_URL_BYTES];
    struct error err;

    printf("%s?token=%s\n", url, viewing->token.text);
    fflush(stdout);
    if (page_html().size == 0)
        log_say(log, LOG_LEVEL_WARNING, "this tacho was built without the page; the API is there");
    if (!address_is_loopback(&viewing->address))
        log_say(log, LOG_LEVEL_WARNING,
                "other machines can connect, and the token and the data travel unencrypted");
    snprintf(entrance, sizeof entrance, "%s?ticket=%s", url, viewing->ticket.text);
    if (viewing->ticket.text[0] != '\0' && !browser_open(entrance, &err))
        log_say(log, LOG_LEVEL_WARNING, "no browser was opened: %s", err.message);
    log_say(log, LOG_LEVEL_INFO, "the page is at that address until Ctrl-C");
}

/* --- This machine --------------------------------------------------------------------------- */

/* What the config says of outputs, the log and the duration is its agent's, and not a viewer's. */
static enum outcome view_machine(struct view *self)
{
    const struct task task = {.reports_misses = true,
                              .duration_ms = arguments_number(self->arguments, &for_flag)};
    struct plan *plan = self->plan;
    struct error err;

    if (!site_plan_view(plan->settings, &self->viewing, &plan->outputs[1]))
        return command_fail(&self->logbook->log, "out of memory");

    struct scratch *scratch = scratch_open("view.tacho", &err);
    if (!scratch)
        return command_fail(&self->logbook->log, err.message);

    const struct recorder_options history = {scratch_file(scratch), RECORDER_HISTORY,
                                             .keep_ms = KEEP_MS, .max_bytes = MAX_HISTORY_BYTES};
    plan->outputs[0] = recorder_plan(&history);
    plan->output_count = 2;
    plan->history_path = history.path;
    plan->spool.dir = NULL;
    plan->log.file = NULL;
    self->plan = NULL;

    enum outcome outcome = agent_run(plan, &task, self->logbook);
    scratch_close(scratch);
    return outcome;
}

/* --- A file --------------------------------------------------------------------------------- */

static void on_stop(void *loop)
{
    uv_stop(loop);
}

static void on_time_limit(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static bool serve_until_stop(struct view *self, uv_loop_t *loop, struct error *err)
{
    const struct sink_context context = {loop, .log = &self->logbook->log};
    uint64_t duration_ms = arguments_number(self->arguments, &for_flag);
    struct sink_plan plan;
    uv_timer_t time_limit;

    if (!site_plan_view(self->plan->settings, &self->viewing, &plan))
        return error_no_memory(err);
    if (!signals_listen(loop, (struct signal_listener){on_stop, .context = loop}, err))
        return false;
    uv_timer_init(loop, &time_limit);

    void *site = plan.sink_class->open(plan.options, &context, err);
    if (site) {
        if (duration_ms > 0)
            uv_timer_start(&time_limit, on_time_limit, duration_ms, 0);
        uv_run(loop, UV_RUN_DEFAULT);
        plan.sink_class->close(site);
    }
    signals_close();
    uv_close((uv_handle_t *)&time_limit, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    return site || error_wrap(err, "%s", plan.name);
}

static bool serve_file(struct view *self, struct error *err)
{
    uv_loop_t loop;
    int status = uv_loop_init(&loop);

    if (status != 0)
        return error_set(err, "cannot start: %s", uv_strerror(status));

    bool is_served = serve_until_stop(self, &loop, err);
    uv_loop_close(&loop);
    return is_served;
}

static enum outcome view_file(struct view *self)
{
    bool is_part =
        pipeline_chooses_part(self->arguments) || self->flag_count > self->arguments->setting_count;
    struct archive_file file = {0};
    struct error err;
    enum outcome outcome =
        archive_file_open(&file, self->path, self->plan, &self->file, is_part, &self->logbook->log);

    self->viewing.file = &file;
    if ((outcome == OUTCOME_FINE || outcome == OUTCOME_DAMAGED) && !signals_stop_is_requested() &&
        !serve_file(self, &err))
        outcome = command_fail(&self->logbook->log, err.message);
    self->viewing.file = NULL;
    archive_file_close(&file);
    return outcome;
}

/* --- Arguments ------------------------------------------------------------------------------ */

/* On Windows a file's name can start with a backslash too. */
static bool is_counter_path(const char *operand)
{
    return operand[0] == '\\' && !file_exists(operand);
}

static bool read_operands(struct view *self, struct error *err)
{
    const struct arguments *arguments = self->arguments;

    self->path = arguments_text(arguments, &from_flag);
    for (size_t i = 0; i < arguments->setting_count; i++)
        self->flags[self->flag_count++] = arguments->settings[i];
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *operand = arguments->operands[i];

        if (is_counter_path(operand))
            self->flags[self->flag_count++] =
                (struct flag_value){counter_flag.name, counter_flag.target, operand};
        else if (!self->path)
            self->path = operand;
        else
            return error_set(err, "give one file; `tacho convert` merges several into one, and a "
                                  "counter path starts with a backslash");
    }
    return true;
}

/* A script, or a test, has no terminal. */
static bool wants_browser(const struct arguments *arguments)
{
    return !arguments_find(arguments, &no_browser_flag) && page_html().size > 0 &&
           uv_guess_handle(1) == UV_TTY && browser_is_there();
}

static enum outcome prepare(struct view *self)
{
    const struct arguments *arguments = self->arguments;
    const char *address = arguments_text(arguments, &address_flag);
    struct viewing *viewing = &self->viewing;
    struct log *log = &self->logbook->log;
    struct error err;

    if (!read_operands(self, &err))
        return arguments_refuse(arguments, log, "%s", err.message);
    if (!address_parse_any_port(text_from(address ? address : "0"), &viewing->address, &err))
        return arguments_refuse(arguments, log, "--listen: %s", err.message);
    if (!token_make(&viewing->token, &err) ||
        (wants_browser(arguments) && !token_make(&viewing->ticket, &err)))
        return command_fail(&self->logbook->log, err.message);

    const struct plan_request request = {.config_path = arguments_text(arguments, &config_flag),
                                         .flags = self->flags,
                                         .flag_count = self->flag_count,
                                         .default_set = self->path ? NULL : "system",
                                         .is_from_file = self->path != NULL,
                                         .flags_choose = true,
                                         .read_server = site_read};
    enum outcome outcome = file_flags_read_for(arguments, self->path != NULL, log, &self->file);
    return outcome == OUTCOME_FINE ? pipeline_load(&request, log, &self->plan) : outcome;
}

static enum outcome view(const struct arguments *arguments, struct logbook *logbook)
{
    struct view self = {arguments, logbook, .viewing = {.on_serving = announce}};

    self.flags =
        calloc(arguments->setting_count + arguments->operand_count + 1, sizeof *self.flags);

    enum outcome outcome =
        self.flags ? prepare(&self) : command_fail(&logbook->log, "out of memory");
    if (outcome == OUTCOME_FINE) {
        signals_install(false);
        signals_allow_tidying();
        outcome = self.path ? view_file(&self) : view_machine(&self);
    }
    plan_free(self.plan);
    free(self.flags);
    return outcome;
}

static const struct flag *const flags[] = {
    &address_flag,   &no_browser_flag, &counter_flag,   &set_flag,  &exclude_flag, &config_flag,
    &interval_flag,  &for_flag,        &from_flag,      FILE_FLAGS, &every_flag,   &host_flag,
    &proc_root_flag, &provider_flag,   &log_level_flag, NULL,
};

const struct command view_command = {
    .name = "view",
    .operands = "[FILE] [PATH...]",
    .max_operands = SIZE_MAX,
    .summary = "charts of this machine or of a file, in a browser",
    .description =
        "Serves the page until Ctrl-C, prints its address, and from a terminal opens the browser.\n"
        "The address holds a random token, without which nothing is answered.\n"
        "\n"
        "Without FILE it collects the paths, or the set `system`, and whatever the page asks for,\n"
        "into a temporary history. FILE is any log, trace or recording; paths choose part of it.\n",
    .examples = "tacho view\n"
                "tacho view \"\\Process(nginx*)\\*\" -i 250ms\n"
                "tacho view web01.blg\n"
                "tacho view history.tacho --listen 9183 --no-browser\n",
    .flags = flags,
    .run = view,
};
