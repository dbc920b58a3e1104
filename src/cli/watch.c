#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "os/terminal.h"
#include "sinks/print/print.h"
#include "sinks/print/ranking.h"
#include "sinks/screen/screen.h"

static const struct flag raw_flag = {"--raw", 0, NULL, "also give the raw value, base and type"};
static const struct flag plain_flag = {"--plain", 0, NULL, "print each round, in a terminal too"};
static const struct flag top_flag = {
    "--top", 0, "N", "only the N highest, totals aside",
    .option = {.kind = OPTION_COUNT, .min = 1, .max = RANKING_MAX}};

static bool wants_screen(const struct arguments *arguments, const struct print_options *options)
{
    return options->format == PRINT_TABLE && !options->has_raw &&
           !arguments_find(arguments, &plain_flag) && terminal_can_draw() && terminal_is_ours();
}

static enum outcome watch(const struct arguments *arguments, struct logbook *logbook)
{
    const struct argument *format = arguments_find(arguments, &format_flag);
    struct print_options options = {format ? (enum print_format)format->value.choice : PRINT_TABLE,
                                    arguments_find(arguments, &raw_flag) != NULL,
                                    .top = (size_t)arguments_number(arguments, &top_flag)};
    const struct screen_options screen = {options.top,
                                          arguments_find(arguments, &from_flag) != NULL};
    bool has_screen = wants_screen(arguments, &options);
    const struct sink_plan printer = has_screen ? screen_plan(&screen) : print_plan(&options);
    const struct plan_request request = pipeline_request(arguments);
    const struct task task = {.printer = &printer,
                              .needs_match = true,
                              .reports_misses = true,
                              .prints_at_end = has_screen};

    if ((options.has_raw || options.top > 0) &&
        (options.format == PRINT_CSV || options.format == PRINT_TSV))
        return arguments_refuse(arguments, &logbook->log,
                                "PerfMon's layout has no room for %s; use a table or json",
                                options.has_raw ? raw_flag.name : top_flag.name);

    struct replay_options file;
    enum outcome outcome = file_flags_read(arguments, &logbook->log, &file);
    options.zone = file.zone;
    return outcome != OUTCOME_FINE ? outcome
                                   : pipeline_load_and_run(arguments, &request, task, logbook);
}

static const struct flag *const flags[] = {
    &counter_flag,   &set_flag,      &exclude_flag,   &config_flag, &interval_flag,
    &samples_flag,   &for_flag,      &from_flag,      FILE_FLAGS,   &every_flag,
    &format_flag,    &raw_flag,      &plain_flag,     &top_flag,    &host_flag,
    &proc_root_flag, &provider_flag, &log_level_flag, NULL,
};

const struct command watch_command = {
    .name = "watch",
    .operands = "[PATH...]",
    .operand_flag = &counter_flag,
    .summary = "print values",
    .description =
        "Prints the values of the paths, or of the set `system`, every second until Ctrl-C.\n"
        "In a terminal the table is redrawn in place, with a sparkline and statistics.\n"
        "CSV and TSV are in PerfMon's layout, with the columns of the first round. JSON is\n"
        "one object a line. Times are in UTC, or for CSV and TSV in --timezone.\n",
    .examples = "tacho watch\n"
                "tacho watch \"\\Processor(*)\\% Processor Time\" -i 500ms -n 10\n"
                "tacho watch \"\\Process(*)\\% Processor Time\" --top 10\n"
                "tacho watch --set process --format json --for 1m\n"
                "tacho watch \"\\Memory\\*\" --format csv > memory.csv\n"
                "tacho watch --from web01.capture \"\\Process(w3wp*)\\*\"\n",
    .flags = flags,
    .run = watch,
};
