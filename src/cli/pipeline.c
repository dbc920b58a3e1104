#include "cli/pipeline.h"

#include "agent/agent.h"
#include "agent/playback.h"
#include "cli/file_flags.h"
#include "config/sets.h"
#include "os/file.h"
#include "web/site.h"

#include <string.h>

struct plan_request pipeline_request(const struct arguments *arguments)
{
    bool is_from_file = arguments_find(arguments, &from_flag) != NULL;
    const char *config = arguments_text(arguments, &config_flag);

    return (struct plan_request){
        .config_path = config || arguments->operand_count == 0 ? config : arguments->operands[0],
        .flags_choose = config != NULL,
        .flags = arguments->settings,
        .flag_count = arguments->setting_count,
        .default_set = is_from_file ? NULL : "system",
        .is_from_file = is_from_file,
        .read_server = site_read,
    };
}

/* `watch` takes paths as plain arguments, so people give `run` those too. */
static void explain_operand(const char *operand, struct log *log)
{
    struct text text = text_from(operand);
    const char *flag = text_matches(text, TEXT_OF("\\*\\*"))  ? "-c"
                       : text_matches(text, TEXT_OF("*://*")) ? "--to"
                       : sets_find(text)                      ? "--set"
                                                              : NULL;

    if (flag && !file_exists(operand))
        log_say(log, LOG_LEVEL_ERROR,
                "a plain argument is a config; did you mean to put %s before it?", flag);
}

/* And they give `watch` a file, as `run` and `info` take one. */
static void explain_file(const struct flag_value *flag, struct log *log)
{
    if (strcmp(flag->flag, counter_flag.name) == 0 && !strchr(flag->text, '\\') &&
        file_exists(flag->text))
        log_say(log, LOG_LEVEL_ERROR,
                "%s is a file; put --from before a log, --config before a config, or --set before "
                "a list of paths",
                flag->text);
}

enum outcome pipeline_load(const struct plan_request *request, struct log *log, struct plan **plan)
{
    if (!(*plan = plan_load(request)))
        return command_fail(log, "out of memory");
    log->level = (enum log_level)(*plan)->log.level;
    if (plan_report(*plan, log))
        return OUTCOME_FINE;
    explain_operand(request->config_path, log);
    for (size_t i = 0; i < request->flag_count; i++)
        explain_file(&request->flags[i], log);
    for (const struct remark *remark = settings_remarks((*plan)->settings); remark;
         remark = remark->next) {
        if (remark->is_mistake && origin_is_flag(remark->origin))
            return OUTCOME_WRONG_USAGE;
    }
    return OUTCOME_FAILED;
}

enum outcome pipeline_run(const struct arguments *arguments, struct plan *plan, struct task task,
                          struct logbook *logbook)
{
    const char *file = arguments_text(arguments, &from_flag);

    task.max_rounds = arguments_number(arguments, &samples_flag);
    task.duration_ms = arguments_number(arguments, &for_flag);
    if (task.duration_ms == 0)
        task.duration_ms = plan->duration_ms;

    enum outcome outcome = file_flags_read(arguments, &logbook->log, &task.file);
    if (outcome == OUTCOME_FINE && !file)
        return agent_run(plan, &task, logbook);
    if (outcome == OUTCOME_FINE)
        outcome = playback_run(file, plan, &task, &logbook->log);
    plan_free(plan);
    return outcome;
}

enum outcome pipeline_load_and_run(const struct arguments *arguments,
                                   const struct plan_request *request, struct task task,
                                   struct logbook *logbook)
{
    struct plan *plan;
    enum outcome outcome = pipeline_load(request, &logbook->log, &plan);

    if (outcome == OUTCOME_FINE)
        return pipeline_run(arguments, plan, task, logbook);
    plan_free(plan);
    return outcome;
}

enum outcome pipeline_load_for_files(const struct arguments *arguments, struct log *log,
                                     struct plan **plan)
{
    const struct plan_request request = {.config_path = arguments_text(arguments, &config_flag),
                                         .flags_choose = true,
                                         .read_server = site_read,
                                         .flags = arguments->settings,
                                         .flag_count = arguments->setting_count,
                                         .is_from_file = true};

    return pipeline_load(&request, log, plan);
}

enum outcome pipeline_play(const struct arguments *arguments, const char *const *paths,
                           size_t count, const struct task *task, struct log *log)
{
    struct plan *plan;
    enum outcome outcome = pipeline_load_for_files(arguments, log, &plan);

    if (outcome == OUTCOME_FINE)
        outcome = playback_merge(paths, count, plan, task, log);
    plan_free(plan);
    return outcome;
}

bool pipeline_chooses_part(const struct arguments *arguments)
{
    static const struct flag *const choosers[] = {&counter_flag, &set_flag,   &exclude_flag,
                                                  &config_flag,  &since_flag, &until_flag,
                                                  &every_flag};

    for (size_t i = 0; i < COUNT_OF(choosers); i++) {
        if (arguments_find(arguments, choosers[i]))
            return true;
    }
    return false;
}
