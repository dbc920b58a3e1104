#include "cli/service.h"

#include "base/nearest.h"

/* A service counts as started before it has read its config. This is its time to object. */
enum { WATCH_MS = 1000 };

static const char *const state_names[] = {
    [SERVICE_IS_ABSENT] = "not installed", [SERVICE_IS_STOPPED] = "stopped",
    [SERVICE_HAS_FAILED] = "failed",       [SERVICE_IS_CHANGING] = "starting or stopping",
    [SERVICE_IS_RUNNING] = "running",
};

bool service_start_and_watch(const struct service_places *places, struct error *err)
{
    enum service_state state;

    if (!service_start(err))
        return false;
    uv_sleep(WATCH_MS);
    return service_query(&state, err) &&
           (state == SERVICE_IS_RUNNING ||
            error_set(err, "the service started and stopped again; %s says why",
                      places->system_log));
}

static bool check_installed(struct error *err)
{
    enum service_state state;

    return service_check_rights(err) && service_query(&state, err) &&
           (state != SERVICE_IS_ABSENT ||
            error_set(err, "the service is not installed; see 'tacho service --help'"));
}

static enum outcome start(const struct arguments *arguments, const struct service_places *places,
                          struct logbook *logbook)
{
    struct error err;

    (void)arguments;
    if (!check_installed(&err) || !service_start_and_watch(places, &err))
        return command_fail(&logbook->log, err.message);
    return OUTCOME_FINE;
}

static enum outcome stop(const struct arguments *arguments, const struct service_places *places,
                         struct logbook *logbook)
{
    struct error err;

    (void)arguments;
    (void)places;
    if (!check_installed(&err) || !service_stop(&err))
        return command_fail(&logbook->log, err.message);
    return OUTCOME_FINE;
}

static enum outcome uninstall(const struct arguments *arguments,
                              const struct service_places *places, struct logbook *logbook)
{
    struct log *log = &logbook->log;
    enum service_state state;
    struct error err;

    (void)arguments;
    if (!service_check_rights(&err) || !service_query(&state, &err))
        return command_fail(log, err.message);
    if (state == SERVICE_IS_ABSENT) {
        log_say(log, LOG_LEVEL_INFO, "the service is not installed");
        return OUTCOME_FINE;
    }
    if (!service_stop(&err) || !service_unregister(log, &err))
        return command_fail(log, err.message);
    log_say(log, LOG_LEVEL_INFO, "the service is removed; %s and the logs are kept",
            places->config);
    return OUTCOME_FINE;
}

static enum outcome status(const struct arguments *arguments, const struct service_places *places,
                           struct logbook *logbook)
{
    enum service_state state;
    struct error err;

    (void)arguments;
    if (!service_query(&state, &err))
        return command_fail(&logbook->log, err.message);
    puts(state_names[state]);
    if (state == SERVICE_HAS_FAILED)
        log_say(&logbook->log, LOG_LEVEL_INFO, "%s says why", places->system_log);
    return state == SERVICE_IS_RUNNING ? OUTCOME_FINE : OUTCOME_FAILED;
}

static const struct action {
    const char *name;
    enum outcome (*run)(const struct arguments *arguments, const struct service_places *places,
                        struct logbook *logbook);
    bool takes_settings;
} actions[] = {
    {"install", service_install_action, true},
    {"uninstall", uninstall},
    {"start", start},
    {"stop", stop},
    {"status", status},
    {"run", service_run_action},
};

static enum outcome run_action(const struct action *action, const struct arguments *arguments,
                               struct logbook *logbook)
{
    struct service_places places;
    struct error err;

    if (!action->takes_settings && (arguments->operand_count > 1 || arguments->given_count > 0))
        return arguments_refuse(arguments, &logbook->log,
                                "%s takes no config and no options; only install does",
                                action->name);
    if (!service_find_places(&places, &err))
        return command_fail(&logbook->log, err.message);
    return action->run(arguments, &places, logbook);
}

static enum outcome service(const struct arguments *arguments, struct logbook *logbook)
{
    struct nearest nearest = {.typed = text_from(arguments->operands[0])};

    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (text_is(nearest.typed, actions[i].name))
            return run_action(&actions[i], arguments, logbook);
        nearest_offer(&nearest, text_from(actions[i].name));
    }
    if (nearest.typed.size > 0 && nearest.name.size > 0)
        return arguments_refuse(arguments, &logbook->log,
                                "unknown action '%.*s'; did you mean '%.*s'?",
                                TEXT_ARGS(nearest.typed), TEXT_ARGS(nearest.name));
    return arguments_refuse(arguments, &logbook->log,
                            "expected install, uninstall, start, stop or status");
}

const struct flag perftap_flag = {"--perftap", 0, "KEY=VALUE",
                                  "an option of PerfTap's installer; repeatable",
                                  .option = {.kind = OPTION_NAME}};

static const struct flag *const flags[] = {
    &to_flag,        &listen_flag,   &names_flag,    &history_flag, &spool_flag,     &counter_flag,
    &set_flag,       &exclude_flag,  &interval_flag, &host_flag,    &proc_root_flag, &provider_flag,
    &log_level_flag, &log_file_flag, &perftap_flag,  NULL,
};

const struct command service_command = {
    .name = "service",
    .operands = "install|uninstall|start|stop|status [CONFIG]",
    .max_operands = 2,
    .summary = "run the agent as a Windows or systemd service",
    .description =
        "install     writes the service's config from CONFIG and the options, as `tacho run`\n"
        "            would take them, then starts the service, now and at every boot. With\n"
        "            neither, it uses the config that is there. An edited config is kept.\n"
        "uninstall   stops and removes the service, and keeps its config and logs.\n"
        "status      prints the state, and exits with 0 only if that is `running`.\n"
        "\n"
        "The config is %ProgramData%\\tacho\\tacho.yaml, or /etc/tacho/tacho.yaml. All but status\n"
        "need an administrator, or root. The service manager itself starts `tacho service run`.\n",
    .examples = "tacho service install --to statsd://127.0.0.1:8125 -i 10s\n"
                "tacho service install PerfTap.WindowsServiceHost.exe.config\n"
                "tacho service install --perftap HostName=127.0.0.1 --perftap Key=servers\n"
                "tacho service status\n",
    .flags = flags,
    .run = service,
};
