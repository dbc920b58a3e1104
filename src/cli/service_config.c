#include "cli/service_config.h"

#include "base/hash.h"
#include "base/quantity.h"
#include "config/locate.h"
#include "config/yaml_writer.h"
#include "os/file.h"
#include "sinks/url.h"

#include <inttypes.h>
#include <string.h>

static const char advice[] =
    "# Edit it as you like: once it differs, no installation or upgrade replaces it.\n";

struct stamp {
    char line[80];
};

static struct stamp stamp_of(struct text body)
{
    struct stamp stamp;

    snprintf(stamp.line, sizeof stamp.line,
             "# Written by 'tacho service install', checksum %016" PRIx64 ".\n", hash_text(body));
    return stamp;
}

bool service_config_is_unedited(struct text content)
{
    size_t line_size = text_find(content, '\n') + 1;

    return text_is(text_head(content, line_size), stamp_of(text_skip(content, line_size)).line);
}

static void put_text(struct settings *settings, struct setting *map, const char *key,
                     const char *text)
{
    if (map)
        setting_remove(map, key);
    settings_add_text(settings, map, text_from(key), text_from(text), (struct origin){""});
}

static void add_rule(struct settings *settings, struct setting *list, const struct rule *rule,
                     uint64_t usual_ms)
{
    struct buffer path = {.limit = 2 * PATH_MAX_SIZE};
    struct setting *item = list;

    if (rule->set || rule->interval_ms != usual_ms)
        item = settings_add_group(settings, list, TEXT_OF(""), SETTING_MAP, (struct origin){""});
    path_add(&path, rule->path, '*');
    settings_add_text(settings, item, text_from(rule->set ? "set" : "path"),
                      rule->set ? text_from(rule->set) : buffer_text(&path), (struct origin){""});
    if (rule->interval_ms != usual_ms)
        put_text(settings, item, "interval", quantity_duration(rule->interval_ms).string);
    buffer_release(&path);
}

/* The service may not be allowed where the .counters files lie, and PerfTap's folder is soon
 * deleted. The interval is always written, since flags and configs differ in their default. */
static void write_out_selection(struct settings *settings, const struct selection *selection)
{
    struct setting *root = settings_root(settings);
    const struct setting *interval = setting_find(root, "interval");
    uint64_t usual_ms = 0;

    if (!interval || !quantity_parse_duration(text_from(interval->text), &usual_ms))
        usual_ms = selection->rules[0].interval_ms;
    put_text(settings, root, "interval", quantity_duration(usual_ms).string);

    setting_remove(root, "collect");
    struct setting *list =
        settings_add_group(settings, root, TEXT_OF("collect"), SETTING_LIST, (struct origin){""});
    for (size_t i = 0; i < selection->rule_count; i++) {
        const struct rule *rule = &selection->rules[i];
        bool continues_set = i > 0 && rule->set && rule[-1].set &&
                             strcmp(rule->set, rule[-1].set) == 0 &&
                             rule->interval_ms == rule[-1].interval_ms;

        if (rule->interval_ms > 0 && !continues_set)
            add_rule(settings, list, rule, usual_ms);
    }
}

static bool is_within(const char *path, struct text folder)
{
    return text_alike(text_head(text_from(path), folder.size), folder) &&
           (path[folder.size] == '\0' || file_is_separator(path[folder.size]));
}

/* Beside the config, where a relative name would lead, the service may not write. */
static void move_into(struct settings *settings, const char *group, const char *key,
                      const char *folder, struct log *log)
{
    struct setting *map = setting_find(settings_root(settings), group);
    const struct setting *place = setting_find(map, key);
    struct buffer path = {.limit = LOCATE_MAX_PATH};

    if (!place)
        return;
    if (!file_is_absolute(place->text)) {
        buffer_add_format(&path, "%s/%s", folder, place->text);
        put_text(settings, map, key, buffer_string(&path));
    } else if (!is_within(place->text, text_from(folder))) {
        log_say(log, LOG_LEVEL_WARNING, "%s is outside %s, so you must let the service write it",
                place->text, folder);
    }
    buffer_release(&path);
}

/* The options after the # of an HTTP output's URL become keys beside it, where pin_files looks. */
static void write_out_options(struct settings *settings, struct setting *output)
{
    struct setting *given = output->kind == SETTING_MAP ? setting_find(output, "url") : output;
    struct error ignored;
    struct url url;

    for (struct setting *item = output->first; item && output->kind == SETTING_LIST;
         item = item->next)
        write_out_options(settings, item);
    if (!given || !url_parse(text_trim(text_from(given->text)), &url, &ignored) || !url.is_http ||
        url.options.size == 0)
        return;

    const struct origin origin = given->origin;
    struct text whole = text_from(given->text);

    output->kind = SETTING_MAP;
    output->text = "";
    setting_remove(output, "url");
    settings_add_text(settings, output, TEXT_OF("url"), text_head(whole, text_find(whole, '#')),
                      origin);
    url_read_options(&url, settings, output, origin);
}

static bool names_file(const struct setting *setting)
{
    struct text key = text_from(setting->key);

    return text_matches(key, TEXT_OF("*_file")) || text_alike(key, TEXT_OF("manifest")) ||
           (text_alike(key, TEXT_OF("from")) && !text_is(text_from(setting->text), "-"));
}

/* Certificates, secrets and logs of events stay where they are, since others write them. */
static bool pin_files(struct settings *settings, struct setting *group, struct text config_folder,
                      struct log *log)
{
    struct buffer path = {.limit = LOCATE_MAX_PATH};
    bool is_pinned = true;

    for (struct setting *part = group->first; part && is_pinned; part = part->next) {
        if (part->kind != SETTING_TEXT || !names_file(part)) {
            is_pinned = pin_files(settings, part, config_folder, log);
            continue;
        }
        const char *file = settings_path(settings, part);

        buffer_truncate(&path, 0);
        if (file && !file_is_absolute(file)) {
            is_pinned = file_add_working_folder(&path);
            buffer_add_byte(&path, '/');
        }
        buffer_add(&path, text_from(file));
        is_pinned &= !path.failed && (part->text = settings_keep(settings, buffer_text(&path)));
        if (is_pinned && !is_within(part->text, config_folder))
            log_say(log, LOG_LEVEL_WARNING,
                    "%s is outside %.*s, so you must let the service read it", part->text,
                    TEXT_ARGS(config_folder));
    }
    buffer_release(&path);
    return is_pinned;
}

bool service_config_add(struct buffer *out, struct plan *plan, const struct service_places *places,
                        struct log *log, struct error *err)
{
    struct buffer body = {.limit = out->limit - sizeof(struct stamp)};
    struct setting *send = setting_find(settings_root(plan->settings), "send");

    if (send)
        write_out_options(plan->settings, send);
    if (plan->duration_ms > 0)
        log_say(log, LOG_LEVEL_WARNING, "the duration is left out: a service runs until stopped");
    setting_remove(settings_root(plan->settings), "duration");
    write_out_selection(plan->settings, plan->selection);
    move_into(plan->settings, "log", "file", places->log_folder, log);
    move_into(plan->settings, "history", "file", places->state_folder, log);
    move_into(plan->settings, "spool", "dir", places->state_folder, log);
    if (!pin_files(plan->settings, settings_root(plan->settings), file_folder(places->config), log))
        return error_set(err, "cannot make out the full paths of the files that the config names");
    if (settings_mistake_count(plan->settings) > 0)
        return error_no_memory(err);

    buffer_add_string(&body, advice);
    bool is_whole = yaml_writer_add(&body, settings_root(plan->settings), err);
    buffer_add_string(out, stamp_of(buffer_text(&body)).line);
    buffer_add(out, buffer_text(&body));
    buffer_release(&body);
    return is_whole && (!out->failed || error_no_memory(err));
}
