#include "agent/pacer.h"
#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "os/signals.h"

static const struct flag dry_run_flag = {"--dry-run", 0, NULL,
                                         "print the exact lines, and send nothing"};
static const struct flag echo_flag = {"--echo", 0, NULL, "print the lines, and send them too"};

static const struct flag give_up_flag = {
    "--give-up", 0, "TIME", "with --from: on a receiver that fails for this long; default 30s",
    .option = {.kind = OPTION_DURATION, .min = 1, .max = UINT32_MAX}};

/* A dry run needs no receiver. With none, it shows what StatsD would get, or Graphite of a file. */
static bool add_example_output(struct plan *plan, bool is_from_file)
{
    struct setting *entry = settings_allocate(plan->settings, sizeof *entry);

    if (!entry)
        return false;
    *entry = (struct setting){SETTING_TEXT,
                              "send",
                              is_from_file ? "graphite://127.0.0.1" : "statsd://127.0.0.1",
                              {"--dry-run"}};
    return sink_plan_read(plan->settings, entry, &plan->outputs[plan->output_count++]);
}

static enum outcome prepare_replay(const struct arguments *arguments, const struct plan *plan,
                                   const struct task *task, struct logbook *logbook)
{
    struct log *log = &logbook->log;
    struct error err;

    for (size_t i = 0; i < plan->output_count; i++) {
        if (plan->outputs[i].timing == SINK_UNTIMED)
            return arguments_refuse(arguments, log,
                                    "%s takes no timestamps from a file; replay to graphite, "
                                    "remote-write, otlp, appinsights or statsite with "
                                    "timestamps=true, or make a recording with 'tacho convert'",
                                    plan->outputs[i].name);
    }
    if (arguments_find(arguments, &spool_flag))
        return arguments_refuse(arguments, log,
                                "a replay waits for its receiver: leave out --spool");
    if (!task->is_dry_run && !logbook_configure(logbook, &plan->log, &err))
        return command_fail(log, err.message);
    return OUTCOME_FINE;
}

static enum outcome run(const struct arguments *arguments, struct logbook *logbook)
{
    const struct plan_request request = pipeline_request(arguments);
    uint64_t patience_ms = arguments_number(arguments, &give_up_flag);
    const struct task task = {
        .reload = &request,
        .is_dry_run = arguments_find(arguments, &dry_run_flag) != NULL,
        .has_echo = arguments_find(arguments, &echo_flag) != NULL,
        .needs_match = request.is_from_file,
        .reports_misses = true,
        .patience_ms = patience_ms > 0 ? patience_ms : PACER_PATIENCE_MS,
    };
    struct plan *plan;
    enum outcome outcome = pipeline_load(&request, &logbook->log, &plan);

    if (outcome == OUTCOME_FINE && plan->output_count == 0 &&
        !(task.is_dry_run && add_example_output(plan, request.is_from_file)))
        outcome = arguments_refuse(
            arguments, &logbook->log,
            "there is nowhere to send: give --to URL, --listen PORT or "
            "--history FILE, or `send`, `listen` or `history` in a config, or --dry-run");
    if (outcome == OUTCOME_FINE && request.is_from_file)
        outcome = prepare_replay(arguments, plan, &task, logbook);
    if (outcome != OUTCOME_FINE) {
        plan_free(plan);
        return outcome;
    }
    if (!task.is_dry_run)
        signals_ignore_broken_pipes();
    logbook->has_times = !request.is_from_file;
    return pipeline_run(arguments, plan, task, logbook);
}

static const struct flag *const flags[] = {
    &to_flag,       &listen_flag,    &names_flag,    &history_flag,  &spool_flag,
    &counter_flag,  &set_flag,       &exclude_flag,  &interval_flag, &samples_flag,
    &for_flag,      &dry_run_flag,   &echo_flag,     &host_flag,     &proc_root_flag,
    &provider_flag, &log_level_flag, &log_file_flag, &from_flag,     FILE_FLAGS,
    &every_flag,    &give_up_flag,   NULL,
};

const struct command run_command = {
    .name = "run",
    .operands = "[CONFIG]",
    .max_operands = 1,
    .summary = "the agent: send values to a monitoring system",
    .description =
        "Samples this machine and sends the values on, until SIGTERM or Ctrl-C. CONFIG is YAML,\n"
        "PerfTap's XML or a Data Collector Set template; SIGHUP reads it again. An option\n"
        "replaces the config's value, or adds to its list. With nothing selected, the set\n"
        "`system` is sent every second; a config's interval is 5s unless it says otherwise.\n"
        "\n"
        "A URL is statsd://, statsite://, dogstatsd://, graphite:// or graphite+udp://, then\n"
        "HOST[:PORT], then options such as ?prefix=servers&packet_size=1432. Over HTTP it is\n"
        "remote-write+http[s]://… or otlp+http[s]://…, with options after a #, or appinsights.\n"
        "\n"
        "With --from it replays a log, with its own times and hosts, at the receiver's pace.\n",
    .examples = "tacho run --to statsd://127.0.0.1:8125 --echo\n"
                "tacho run --set system --set process -i 10s --to graphite://127.0.0.1\n"
                "tacho run --listen 0.0.0.0:9182 --names windows_exporter\n"
                "tacho run PerfTap.WindowsServiceHost.exe.config --dry-run -n 1\n"
                "tacho run --from web01.blg --to graphite://127.0.0.1\n"
                "tacho run tacho.yaml\n",
    .flags = flags,
    .run = run,
};
