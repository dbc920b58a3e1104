#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "sinks/print/print.h"

static const struct flag raw_flag = {"--raw", 0, NULL, "also give the raw value, base and type"};

static enum outcome watch(const struct arguments *arguments, struct logbook *logbook)
{
    const struct argument *format = arguments_find(arguments, &format_flag);
    struct print_options options = {format ? (enum print_format)format->value.choice : PRINT_TABLE,
                                    arguments_find(arguments, &raw_flag) != NULL};
    const struct sink_plan printer = print_plan(&options);
    const struct plan_request request = pipeline_request(arguments);
    const struct task task = {.printer = &printer, .needs_match = true, .reports_misses = true};

    if (options.has_raw && (options.format == PRINT_CSV || options.format == PRINT_TSV))
        return arguments_refuse(arguments, &logbook->log,
                                "PerfMon's layout has no room for --raw; use a table or json");

    struct replay_options file;
    enum outcome outcome = file_flags_read(arguments, &logbook->log, &file);
    options.zone = file.zone;
    return outcome != OUTCOME_FINE ? outcome
                                   : pipeline_load_and_run(arguments, &request, task, logbook);
}

static const struct flag *const flags[] = {
    &counter_flag, &set_flag,       &exclude_flag,  &config_flag,    &interval_flag, &samples_flag,
    &for_flag,     &from_flag,      FILE_FLAGS,     &every_flag,     &format_flag,   &raw_flag,
    &host_flag,    &proc_root_flag, &provider_flag, &log_level_flag, NULL,
};

const struct command watch_command = {
    .name = "watch",
    .operands = "[PATH...]",
    .operand_flag = &counter_flag,
    .summary = "print values",
    .description =
        "Prints the values of the paths, or of the set `system`, every second until Ctrl-C.\n"
        "CSV and TSV are in PerfMon's layout, with the columns of the first round. JSON is\n"
        "one object a line. Times are in UTC, or for CSV and TSV in --timezone.\n",
    .examples = "tacho watch\n"
                "tacho watch \"\\Processor(*)\\% Processor Time\" -i 500ms -n 10\n"
                "tacho watch --set process --format json --for 1m\n"
                "tacho watch \"\\Memory\\*\" --format csv > memory.csv\n"
                "tacho watch --from web01.capture \"\\Process(w3wp*)\\*\"\n",
    .flags = flags,
    .run = watch,
};
