#include "agent/plan.h"

#include "config/collect.h"
#include "config/config_file.h"
#include "config/perftap_installer.h"
#include "sinks/history/recorder.h"
#include "sources/events/synthetic.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG_INTERVAL_MS = 1000, CONFIG_INTERVAL_MS = 5000, MAX_HOST_BYTES = 255 };

struct top_level {
    uint64_t interval_ms;
    uint64_t duration_ms;
    const char *host;
    const struct setting *collect;
    const struct setting *exclude;
    const struct setting *synthetic;
    const struct setting *send;
    const char *listen;
    const char *token;
    int names;
    const struct setting *history;
    const struct setting *spool;
    const struct setting *log;
};

static const struct option_def top_level_defs[] = {
    {"interval", OPTION_DURATION, offsetof(struct top_level, interval_ms), COLLECT_MIN_INTERVAL_MS,
     COLLECT_MAX_INTERVAL_MS},
    {"duration", OPTION_DURATION, offsetof(struct top_level, duration_ms), 1,
     COLLECT_MAX_DURATION_MS},
    {"host", OPTION_NAME, offsetof(struct top_level, host), 0, MAX_HOST_BYTES},
    {"collect", OPTION_LIST, offsetof(struct top_level, collect)},
    {"exclude", OPTION_LIST, offsetof(struct top_level, exclude)},
    {"synthetic", OPTION_LIST, offsetof(struct top_level, synthetic)},
    {"send", OPTION_LIST, offsetof(struct top_level, send)},
    {"listen", OPTION_NAME, offsetof(struct top_level, listen)},
    {"token", OPTION_NAME, offsetof(struct top_level, token)},
    {"names", OPTION_CHOICE, offsetof(struct top_level, names), .choices = metric_names_choices},
    {"history", OPTION_MAP, offsetof(struct top_level, history)},
    {"spool", OPTION_MAP, offsetof(struct top_level, spool)},
    {"log", OPTION_MAP, offsetof(struct top_level, log)},
    {NULL},
};

static const char *machine_name(struct settings *settings)
{
    char name[UV_MAXHOSTNAMESIZE];
    size_t size = sizeof name;

    if (uv_os_gethostname(name, &size) != 0 || size == 0)
        return "localhost";
    return settings_keep(settings, (struct text){name, size});
}

static bool flags_select(const struct plan_request *request)
{
    for (size_t i = 0; i < request->flag_count; i++) {
        if (text_is(text_from(request->flags[i].target.group), "collect"))
            return true;
    }
    return false;
}

static bool names_object(const struct selection *selection, struct text object)
{
    for (size_t i = 0; i < selection->rule_count; i++) {
        if (selection->rules[i].interval_ms > 0 &&
            text_matches(object, selection->rules[i].path.object))
            return true;
    }
    return false;
}

/* Whoever defines an object wants it: all of it, unless a path says which part. */
static void select_synthetic(struct plan *plan, const struct top_level *top)
{
    struct error err;

    for (const struct synthetic *next = plan->sources.synthetic; next != &synthetic_built_in;
         next = next->next) {
        const struct rule rule = {
            {.object = text_from(next->object), .counter = TEXT_OF("*")}, top->interval_ms, ""};

        if (!names_object(plan->selection, rule.path.object) &&
            !selection_add(plan->selection, rule, &err))
            settings_mistake(plan->settings, top->synthetic->origin, "%s", err.message);
    }
}

static bool read_selection(struct plan *plan, const struct plan_request *request,
                           const struct top_level *top)
{
    struct settings *settings = plan->settings;
    const char *machine = machine_name(settings);
    struct text full = text_from(machine);
    const char *first_label = settings_keep(settings, text_head(full, text_find(full, '.')));

    plan->host = top->host ? top->host : machine;
    if (!machine || !first_label)
        return false;
    if (top->host && strchr(top->host, '\\'))
        settings_mistake(settings, setting_find(settings_root(settings), "host")->origin,
                         "host: expected a name without a backslash, which would end it in a path");

    const char *const local_names[] = {plan->host, machine, first_label, NULL};
    const char *default_set =
        top->names == METRIC_NAMES_WINDOWS_EXPORTER ? "windows_exporter" : request->default_set;
    plan->selection = collect_selection(
        settings, &(struct collect){top->collect, top->exclude, top->interval_ms, default_set,
                                    request->is_from_file ? NULL : local_names});
    if (plan->selection && !(request->flags_choose && flags_select(request)))
        select_synthetic(plan, top);
    if (plan->selection && plan->selection->interval_count == 0 &&
        settings_mistake_count(settings) == 0)
        settings_mistake(settings, top->collect ? top->collect->origin : (struct origin){""},
                         "there is no path to collect");
    return plan->selection != NULL;
}

static bool has_room_for(struct plan *plan, const struct setting *entry)
{
    return plan->output_count < OUTPUTS_MAX ||
           settings_mistake(plan->settings, entry->origin, "more than the limit of %d outputs",
                            OUTPUTS_MAX);
}

static void read_outputs(struct plan *plan, const struct setting *first)
{
    for (const struct setting *entry = first; entry && has_room_for(plan, entry);
         entry = entry->next) {
        plan->output_count +=
            sink_plan_read(plan->settings, entry, &plan->outputs[plan->output_count]);
    }
}

static void read_server(struct plan *plan, const struct plan_request *request,
                        const struct top_level *top)
{
    const struct selection *selection = plan->selection;
    const struct setting *root = settings_root(plan->settings);
    const struct serving serving = {setting_find(root, "listen"),
                                    top->token ? setting_find(root, "token") : NULL,
                                    (enum metric_names)top->names, selection->intervals_ms[0]};

    if (top->listen && has_room_for(plan, serving.listen))
        plan->output_count +=
            request->read_server(plan->settings, &serving, &plan->outputs[plan->output_count]);
}

static void read_history(struct plan *plan, const struct setting *map)
{
    if (map && has_room_for(plan, map) &&
        recorder_plan_read(plan->settings, map, &plan->outputs[plan->output_count]))
        plan->history_path = plan->outputs[plan->output_count++].name;
}

static void read_spool(struct plan *plan, const struct setting *map)
{
    plan->spool = spool_defaults;
    options_read(plan->settings, map, &(struct option_group){spool_option_defs, &plan->spool}, 1);
    if (plan->spool.dir)
        plan->spool.dir = settings_path(plan->settings, setting_find(map, "dir"));
    else if (map && map->first && !setting_find(map, "dir"))
        settings_warning(plan->settings, map->origin,
                         "spool: there is none without `dir`, or --spool DIR");
}

static bool read_plan(struct plan *plan, const struct plan_request *request)
{
    struct settings *settings = plan->settings;
    struct top_level top = {request->config_path ? CONFIG_INTERVAL_MS : FLAG_INTERVAL_MS};
    const struct option_group groups[] = {{top_level_defs, &top},
                                          {source_option_defs, &plan->sources}};

    options_read(settings, settings_root(settings), groups, COUNT_OF(groups));
    options_read(settings, top.log, &(struct option_group){log_option_defs, &plan->log}, 1);
    if (plan->log.file)
        plan->log.file = settings_path(settings, setting_find(top.log, "file"));
    else
        plan->log.file = request->default_log_file;
    plan->duration_ms = top.duration_ms;
    plan->sources.synthetic = synthetic_read(settings, top.synthetic, request->is_from_file);
    read_outputs(plan, top.send);
    read_history(plan, top.history);
    read_spool(plan, top.spool);
    if (!read_selection(plan, request, &top))
        return false;
    read_server(plan, request, &top);
    return true;
}

struct plan *plan_load(const struct plan_request *request)
{
    struct plan *plan = calloc(1, sizeof *plan);

    if (!plan || !(plan->settings = settings_new())) {
        free(plan);
        return NULL;
    }
    plan->sources = source_defaults;
    plan->log = log_defaults;
    if (request->config_path)
        config_file_load(plan->settings, request->config_path);
    else if (request->perftap_option_count > 0)
        perftap_installer_load(plan->settings, request->perftap_options,
                               request->perftap_option_count);
    if (request->flags_choose && flags_select(request))
        setting_remove(settings_root(plan->settings), "collect");
    flags_apply(plan->settings, request->flags, request->flag_count);
    if (!read_plan(plan, request)) {
        plan_free(plan);
        return NULL;
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    selection_release(plan->selection);
    settings_free(plan->settings);
    free(plan);
}

bool plan_report(const struct plan *plan, struct log *log)
{
    size_t count = settings_mistake_count(plan->settings);

    for (const struct remark *remark = settings_remarks(plan->settings); remark;
         remark = remark->next)
        log_say(log, remark->is_mistake ? LOG_LEVEL_ERROR : LOG_LEVEL_WARNING, "%s", remark->text);
    if (count > SETTINGS_MAX_REMARKS)
        log_say(log, LOG_LEVEL_ERROR, "and %zu more mistake%s", count - SETTINGS_MAX_REMARKS,
                count == SETTINGS_MAX_REMARKS + 1 ? "" : "s");
    return count == 0;
}
