#include "cli/pipeline.h"
#include "cli/service.h"
#include "cli/service_config.h"
#include "config/text_file.h"
#include "os/disk.h"
#include "os/file.h"

#include <stdlib.h>

enum { MAX_PROGRAM_BYTES = 256 << 20, CONFIG_MODE = 0640, PROGRAM_MODE = 0755 };

struct installation {
    const struct arguments *arguments;
    const struct service_places *places;
    struct log *log;
    struct buffer config; /* made from the arguments; empty if they give no settings */
    bool keeps_config;
};

/* The plan is the caller's either way. */
static enum outcome load(const struct installation *self, const struct plan_request *request,
                         struct plan **plan)
{
    enum outcome outcome = pipeline_load(request, self->log, plan);

    if (outcome == OUTCOME_FINE && (*plan)->output_count == 0)
        return arguments_refuse(self->arguments, self->log,
                                "there is nowhere to send: give --to URL, --listen PORT or "
                                "--history FILE, or `send`, `listen` or `history` in a config");
    return outcome;
}

static enum outcome make_config(struct installation *self, const struct plan_request *request)
{
    struct plan *plan;
    struct error err;
    enum outcome outcome = load(self, request, &plan);

    if (outcome == OUTCOME_FINE &&
        !service_config_add(&self->config, plan, self->places, self->log, &err))
        outcome = command_fail(self->log, err.message);
    plan_free(plan);
    return outcome;
}

static enum outcome read_arguments(struct installation *self)
{
    const struct arguments *arguments = self->arguments;
    struct plan_request request = pipeline_request(arguments);
    const char **options = calloc(arguments->given_count + 1, sizeof *options);
    enum outcome outcome = OUTCOME_FINE;

    if (!options)
        return command_fail(self->log, "out of memory");
    request.config_path = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
    request.perftap_options = options;
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag == &perftap_flag)
            options[request.perftap_option_count++] = arguments->given[i].text;
    }

    if (request.config_path && request.perftap_option_count > 0)
        outcome = arguments_refuse(arguments, self->log, "give a config or --perftap, not both");
    else if (request.config_path || arguments->given_count > 0)
        outcome = make_config(self, &request);
    free(options);
    return outcome;
}

static bool may_replace(const char *config)
{
    struct buffer content = {.limit = TEXT_FILE_MAX_BYTES};
    struct error ignored;
    bool may = !file_exists(config) || (file_read(config, &content, &ignored) &&
                                        service_config_is_unedited(buffer_text(&content)));

    buffer_release(&content);
    return may;
}

/* Restarting a running service on a config that has mistakes would be the end of it. */
static enum outcome check_kept_config(const struct installation *self)
{
    const struct plan_request request = service_plan_request(self->places);
    struct plan *plan;
    enum outcome outcome = load(self, &request, &plan);

    plan_free(plan);
    if (outcome != OUTCOME_FINE)
        log_say(self->log, LOG_LEVEL_ERROR, "nothing is changed; mend %s, or delete it",
                request.config_path);
    return outcome;
}

static bool write_config(const struct installation *self, struct error *err)
{
    const char *config = self->places->config;
    char offer[SERVICE_MAX_PATH + sizeof ".new"];

    if (self->config.size == 0)
        return true;
    snprintf(offer, sizeof offer, "%s.new", config);
    if (!disk_replace(self->keeps_config ? offer : config, buffer_text(&self->config), CONFIG_MODE,
                      err))
        return false;
    if (self->keeps_config)
        log_say(self->log, LOG_LEVEL_WARNING,
                "%s has been edited, so it is kept, and the settings that you gave are not in "
                "force. They are in %s: copy from it or move it over the other, then stop and "
                "start the service",
                config, offer);
    return true;
}

/* Whoever can change the service's program gets its rights, so that is never a download's folder.
 */
static bool place_program(const char *place, struct error *err)
{
    struct buffer path = {.limit = 4 * SERVICE_MAX_PATH};
    struct buffer ours = {.limit = MAX_PROGRAM_BYTES};
    struct buffer theirs = {.limit = MAX_PROGRAM_BYTES};
    bool is_placed = file_add_program(&path) ? file_read(buffer_string(&path), &ours, err)
                                             : error_set(err, "cannot find this program's file");

    if (is_placed &&
        !(file_read(place, &theirs, err) && text_equal(buffer_text(&ours), buffer_text(&theirs))))
        is_placed = disk_replace(place, buffer_text(&ours), PROGRAM_MODE, err);
    buffer_release(&theirs);
    buffer_release(&ours);
    buffer_release(&path);
    return is_placed;
}

static bool apply(const struct installation *self, struct error *err)
{
    const struct service_places *places = self->places;
    enum service_state state;
    struct error ignored;

    if (!service_query(&state, err) || !write_config(self, err) ||
        (state != SERVICE_IS_ABSENT && !service_stop(err)))
        return false;
    if (place_program(places->program, err) && service_register(places, self->log, err))
        return service_start_and_watch(places, err);
    /* A failed upgrade must not end the monitoring. On Windows, a program in use is enough to fail.
     */
    if (state == SERVICE_IS_RUNNING)
        service_start(&ignored);
    return false;
}

static enum outcome install(struct installation *self)
{
    enum outcome outcome = read_arguments(self);
    struct error err;

    if (outcome != OUTCOME_FINE)
        return outcome;
    if (!service_check_rights(&err))
        return command_fail(self->log, err.message);
    if (self->config.size == 0 && !file_exists(self->places->config))
        return arguments_refuse(
            self->arguments, self->log,
            "there is no %s yet: give a config, --to URL, or PerfTap's HostName",
            self->places->config);
    /* Before the config is read: anyone may have put it there, and it names files to open. */
    if (!service_prepare(self->places, &err))
        return command_fail(self->log, err.message);

    self->keeps_config = self->config.size == 0 || !may_replace(self->places->config);
    if (self->keeps_config && (outcome = check_kept_config(self)) != OUTCOME_FINE)
        return outcome;
    if (!apply(self, &err))
        return command_fail(self->log, err.message);
    log_say(self->log, LOG_LEVEL_INFO, "the service is running %s with %s", self->places->program,
            self->places->config);
    return OUTCOME_FINE;
}

enum outcome service_install_action(const struct arguments *arguments,
                                    const struct service_places *places, struct logbook *logbook)
{
    struct installation self = {arguments, places, &logbook->log, {.limit = TEXT_FILE_MAX_BYTES}};
    enum outcome outcome = install(&self);

    buffer_release(&self.config);
    return outcome;
}
