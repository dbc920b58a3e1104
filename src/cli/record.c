#include "cli/pipeline.h"
#include "os/signals.h"
#include "sinks/history/recorder.h"

static const struct flag output_flag = {"--output", 'o', "FILE", "the recording to write",
                                        .option = {.kind = OPTION_NAME}};
static const struct flag template_flag = {
    "--template", 0, "FILE", "take counters, interval and duration from a Data Collector Set",
    .option = {.kind = OPTION_NAME}};

static bool is_named_as_text(const char *path)
{
    static const char *const patterns[] = {"-", "*.csv", "*.tsv", "*.jsonl", "*.blg"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (text_matches(text_from(path), text_from(patterns[i])))
            return true;
    }
    return false;
}

static enum outcome record(const struct arguments *arguments, struct logbook *logbook)
{
    bool is_whole = false;
    const struct recorder_options options = {
        .path = arguments_text(arguments, &output_flag),
        .mode = RECORDER_RECORD,
        .may_replace = arguments_find(arguments, &force_flag) != NULL,
        .is_whole = &is_whole,
    };
    const struct sink_plan recorder = recorder_plan(&options);
    struct plan_request request = pipeline_request(arguments);

    if (!options.path)
        return arguments_refuse(arguments, &logbook->log, "where to? Give -o FILE.tacho");
    if (is_named_as_text(options.path))
        return arguments_refuse(arguments, &logbook->log,
                                "a recording is a .tacho file; `tacho convert` makes CSV, TSV or "
                                "JSON lines of it, and `tacho watch --format` prints those live");
    if (request.config_path && arguments_find(arguments, &template_flag))
        return arguments_refuse(arguments, &logbook->log, "give --template or --config, not both");
    if (!request.config_path)
        request.config_path = arguments_text(arguments, &template_flag);
    signals_ignore_broken_pipes();

    enum outcome outcome = pipeline_load_and_run(
        arguments, &request, (struct task){.printer = &recorder, .reports_misses = true}, logbook);
    return outcome == OUTCOME_FINE && !is_whole ? OUTCOME_FAILED : outcome;
}

static const struct flag *const flags[] = {
    &output_flag,  &template_flag,  &force_flag,    &counter_flag,   &set_flag,
    &exclude_flag, &config_flag,    &interval_flag, &samples_flag,   &for_flag,
    &host_flag,    &proc_root_flag, &provider_flag, &log_level_flag, NULL,
};

const struct command record_command = {
    .name = "record",
    .operands = "-o FILE [PATH...]",
    .operand_flag = &counter_flag,
    .summary = "record values in a file",
    .description =
        "Records the paths, or the set `system`, every second until Ctrl-C. Every command that\n"
        "takes --from reads the file, also while it is written. A crash costs at most the last\n"
        "5 seconds. The exit status is 1 if some values could not be written.\n",
    .examples = "tacho record -o web01.tacho\n"
                "tacho record -o load.tacho --set system --set process --for 1h\n"
                "tacho record -o sql.tacho --template SQLServer.xml\n",
    .flags = flags,
    .run = record,
};
