#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "sinks/history/recorder.h"
#include "sinks/print/print.h"

enum { MAX_FILES = 1000 };

static const struct flag output_flag = {"--output", 'o', "FILE",
                                        "what to write: .tacho, .csv, .tsv or .jsonl",
                                        .option = {.kind = OPTION_NAME}};

struct target {
    struct print_options text;
    struct recorder_options recording;
    struct sink_plan plan;
};

static bool choose_kind(struct target *target)
{
    static const struct {
        const char *pattern;
        enum print_format format;
    } kinds[] = {{"*.csv", PRINT_CSV}, {"*.tsv", PRINT_TSV}, {"*.jsonl", PRINT_JSON}};
    struct text path = text_from(target->text.path);

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_matches(path, text_from(kinds[i].pattern))) {
            target->text.format = kinds[i].format;
            target->plan = print_plan(&target->text);
            return true;
        }
    }
    target->recording =
        (struct recorder_options){target->text.path, RECORDER_CONVERT, target->text.may_replace};
    target->plan = recorder_plan(&target->recording);
    return text_matches(path, TEXT_OF("*.tacho"));
}

static bool check_files(const struct arguments *arguments, struct target *target, struct error *err)
{
    size_t standard_inputs = 0;

    for (size_t i = 0; i < arguments->operand_count; i++)
        standard_inputs += text_is(text_from(arguments->operands[i]), "-");
    if (arguments->operand_count == 0)
        return error_set(err, "there is no file to convert");
    if (arguments->operand_count > MAX_FILES)
        return error_set(err, "more than the limit of %d files", MAX_FILES);
    if (standard_inputs > 1)
        return error_set(err, "standard input can be read only once");
    if (!target->text.path)
        return error_set(err, "there is nowhere to write: give -o FILE");
    return choose_kind(target) ||
           error_set(err,
                     "-o: the extension says what to write; expected .tacho, .csv, .tsv or .jsonl, "
                     "found '%s'",
                     target->text.path);
}

static enum outcome convert(const struct arguments *arguments, struct logbook *logbook)
{
    struct log *log = &logbook->log;
    struct target target = {{.path = arguments_text(arguments, &output_flag),
                             .may_replace = arguments_find(arguments, &force_flag) != NULL}};
    struct task task = {
        .printer = &target.plan, .output_path = target.text.path, .reports_misses = true};
    struct error err;

    if (!check_files(arguments, &target, &err))
        return arguments_refuse(arguments, log, "%s", err.message);

    enum outcome outcome = file_flags_read(arguments, log, &task.file);
    target.text.zone = task.file.zone;
    return outcome != OUTCOME_FINE ? outcome
                                   : pipeline_play(arguments, arguments->operands,
                                                   arguments->operand_count, &task, log);
}

static const struct flag *const flags[] = {
    &output_flag,   &force_flag, &counter_flag, &set_flag,  &exclude_flag,   &config_flag,
    &interval_flag, &every_flag, FILE_FLAGS,    &host_flag, &log_level_flag, NULL,
};

const struct command convert_command = {
    .name = "convert",
    .operands = "FILE... -o FILE",
    .max_operands = SIZE_MAX,
    .summary = "turn logs into a recording, CSV, TSV or JSON lines",
    .description =
        "Reads logs of any kind, merged in time order, and writes the kind that the extension\n"
        "names. The file appears whole or not at all. - is standard input. CSV and TSV are in\n"
        "UTC unless --timezone is given, and have a column for every series.\n",
    .examples =
        "tacho convert web01.blg -o web01.csv\n"
        "tacho convert monday.blg tuesday.csv -o week.tacho --every 1m\n"
        "tacho convert big.blg -c \"\\Memory\\*\" --since 2026-01-05T10:00:00Z -o part.jsonl\n",
    .flags = flags,
    .run = convert,
};
