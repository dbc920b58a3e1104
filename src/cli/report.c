#include "web/report.h"

#include "cli/file_flags.h"
#include "cli/pipeline.h"

static const struct flag output_flag = {"--output", 'o', "FILE.html", "the page to write",
                                        .option = {.kind = OPTION_NAME}};

static enum outcome read_and_write(const struct arguments *arguments, struct report_target target,
                                   struct log *log)
{
    struct archive_file file = {0};
    struct replay_options options;
    struct plan *plan = NULL;
    enum outcome outcome = file_flags_read(arguments, log, &options);

    if (outcome == OUTCOME_FINE)
        outcome = pipeline_load_for_files(arguments, log, &plan);
    if (outcome == OUTCOME_FINE)
        outcome = archive_file_open(&file, arguments->operands[0], plan, &options,
                                    pipeline_chooses_part(arguments), log);
    if (outcome == OUTCOME_FINE || outcome == OUTCOME_DAMAGED) {
        enum outcome written = report_write_file(target, &file);

        outcome = written == OUTCOME_FINE ? outcome : written;
    }
    archive_file_close(&file);
    plan_free(plan);
    return outcome;
}

static enum outcome report(const struct arguments *arguments, struct logbook *logbook)
{
    struct log *log = &logbook->log;
    const struct report_target target = {arguments_text(arguments, &output_flag),
                                         arguments_find(arguments, &force_flag) != NULL};
    struct error err;

    if (arguments->operand_count == 0)
        return arguments_refuse(arguments, log, "there is no file to report on");
    if (!target.path)
        return arguments_refuse(arguments, log, "there is nowhere to write: give -o FILE.html");
    if (!report_check_name(target.path, &err))
        return arguments_refuse(arguments, log, "%s", err.message);
    if (!report_check(target, arguments->operands[0], &err))
        return command_fail(log, err.message);
    return read_and_write(arguments, target, log);
}

static const struct flag *const flags[] = {
    &output_flag,   &force_flag, &counter_flag, &set_flag,  &exclude_flag,   &config_flag,
    &interval_flag, &every_flag, FILE_FLAGS,    &host_flag, &log_level_flag, NULL,
};

const struct command report_command = {
    .name = "report",
    .operands = "FILE -o FILE.html",
    .max_operands = 1,
    .summary = "a file's charts and statistics, as one page to mail",
    .description =
        "Reads a log, a recording or a trace, and writes one HTML file that opens offline. It has\n"
        "exact statistics for every series. Charts get fewer points as series grow in number,\n"
        "but keep their peaks. The file appears whole or not at all. - is standard input.\n",
    .examples =
        "tacho report web01.blg -o web01.html\n"
        "tacho report history.tacho --set system --since 2026-01-05T10:00:00Z -o incident.html\n",
    .flags = flags,
    .run = report,
};
