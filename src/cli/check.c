#include "base/quantity.h"
#include "cli/pipeline.h"
#include "os/file.h"

#include <stdlib.h>

enum { MAX_LINE_BYTES = 64 << 10, MAX_SHOWN = 20 };

struct report {
    const struct plan *plan;
    struct buffer line;
    size_t series_count;
    size_t hints;
};

static void print_line(struct report *report)
{
    puts(buffer_string(&report->line));
    buffer_truncate(&report->line, 0);
}

static void start_line(struct report *report, const struct rule *rule)
{
    if (rule->set)
        buffer_add_format(&report->line, "set %s", rule->set);
    else
        buffer_add_printable(&report->line, text_from(rule->origin), '?');
    if (report->line.size > 0)
        buffer_add_string(&report->line, ": ");
}

static bool count_series(void *context, const struct series *series)
{
    (void)context;
    return series != NULL;
}

static bool print_series(void *context, const struct series *series)
{
    struct report *report = context;
    struct path path = series_path(series);

    path.host = (struct text){0};
    buffer_add_string(&report->line, "    ");
    path_add(&report->line, path, '*');
    print_line(report);
    return ++report->series_count < MAX_SHOWN;
}

static void print_rule(struct report *report, const struct survey *survey, const struct rule *rule)
{
    size_t count = tracker_visit(survey->tracker, rule->path, count_series, NULL);

    start_line(report, rule);
    if (rule->interval_ms > 0 && count == 0) {
        survey_add_miss(survey, rule->path, &report->hints, &report->line);
        print_line(report);
        return;
    }
    path_add(&report->line, rule->path, '*');
    if (rule->interval_ms == 0) {
        buffer_add_string(&report->line, " is excluded");
        survey_add_hint(survey, rule->path, &report->hints, &report->line);
    } else {
        buffer_add_format(&report->line, " matches %zu series, every %s", count,
                          quantity_duration(rule->interval_ms).string);
    }
    print_line(report);
    report->series_count = 0;
    tracker_visit(survey->tracker, rule->path, print_series, report);
    if (count > MAX_SHOWN)
        printf("    and %zu more\n", count - MAX_SHOWN);
}

static void print_report(void *context, const struct survey *survey, const struct round *round)
{
    struct report *report = context;
    const struct plan *plan = report->plan;

    for (size_t i = 0; i < survey->selection->rule_count; i++)
        print_rule(report, survey, &survey->selection->rules[i]);
    buffer_add_format(&report->line, "\n%zu series in all, sent %s", round->sample_count,
                      plan->output_count > 0 ? "to " : "nowhere");
    for (size_t i = 0; i < plan->output_count; i++) {
        buffer_add_string(&report->line, i > 0 ? ", " : "");
        buffer_add_printable(&report->line, text_from(plan->outputs[i].name), '?');
    }
    print_line(report);
}

/* Only a warning, since the config may be meant for another machine, or for a service yet to be
 * installed. */
static void check_log_folder(const char *log_file, struct log *log)
{
    char *folder = log_file ? text_duplicate(file_folder(log_file)) : NULL;

    if (folder && folder[0] != '\0' && !file_is_folder(folder))
        log_say(log, LOG_LEVEL_WARNING, "log.file: there is no folder %s, so `run` would not start",
                folder);
    free(folder);
}

static enum outcome check(const struct arguments *arguments, struct logbook *logbook)
{
    const struct plan_request request = pipeline_request(arguments);
    struct plan *plan;

    if (!request.config_path)
        return arguments_refuse(arguments, &logbook->log, "which config?");

    /* Despite mistakes, the paths that are right are worth showing. */
    enum outcome outcome = pipeline_load(&request, &logbook->log, &plan);
    if (!plan || !plan->selection || plan->selection->interval_count == 0) {
        plan_free(plan);
        return outcome;
    }

    check_log_folder(plan->log.file, &logbook->log);

    struct report report = {plan, {.limit = MAX_LINE_BYTES}};
    enum outcome looked = pipeline_run(
        arguments, plan, (struct task){.inspect = print_report, .context = &report}, logbook);
    buffer_release(&report.line);
    return outcome != OUTCOME_FINE ? outcome : looked;
}

static const struct flag *const flags[] = {
    &to_flag,       &listen_flag, &names_flag,     &counter_flag,  &set_flag, &exclude_flag,
    &interval_flag, &host_flag,   &proc_root_flag, &provider_flag, NULL,
};

const struct command check_command = {
    .name = "check",
    .operands = "CONFIG",
    .max_operands = 1,
    .summary = "what each path of a config matches, and each mistake",
    .description =
        "Names each mistake in the config with its file and line, and shows what each path\n"
        "matches on this machine now. It resolves no names and connects to nothing. A mistake\n"
        "gives exit status 1. A path that matches nothing is no mistake: it may match later.\n",
    .examples = "tacho check tacho.yaml\n"
                "tacho check PerfTap.WindowsServiceHost.exe.config\n",
    .flags = flags,
    .run = check,
};
