#include "config/collect.h"

#include "config/counters_file.h"
#include "config/locate.h"
#include "config/options.h"
#include "config/sets.h"
#include "config/text_file.h"
#include "os/file.h"

enum { SHOWN_BYTES = 200, MAX_HINT_BYTES = 400 };

struct collector {
    struct settings *settings;
    struct selection *selection;
    const char *const *local_names;
    uint64_t interval_ms; /* of the entry in hand; 0 while excluding */
    bool is_full;
};

struct entry {
    const char *set;
    const char *file;
    const char *path;
    uint64_t interval_ms;
};

static const struct option_def entry_options[] = {
    {"set", OPTION_NAME, offsetof(struct entry, set)},
    {"file", OPTION_NAME, offsetof(struct entry, file)},
    {"path", OPTION_NAME, offsetof(struct entry, path)},
    {"interval", OPTION_DURATION, offsetof(struct entry, interval_ms), COLLECT_MIN_INTERVAL_MS,
     COLLECT_MAX_INTERVAL_MS},
    {0},
};

static const struct option_def exclusion_options[] = {
    {"path", OPTION_NAME, offsetof(struct entry, path)},
    {0},
};

static bool drop_local_host(struct path *path, const char *const *local_names, struct error *err)
{
    bool is_local = path_selects_host(*path, "localhost") || text_is(path->host, ".");

    for (size_t i = 0; local_names[i]; i++)
        is_local |= path_selects_host(*path, local_names[i]);
    if (!is_local)
        return error_set(err,
                         "\\\\%.*s is another machine, and tacho reads only this one; "
                         "leave the host out of the path",
                         TEXT_ARGS(text_head(path->host, SHOWN_BYTES)));
    path->host = (struct text){0};
    return true;
}

static bool parse_path(const struct collector *self, struct text text, struct path *path,
                       struct error *err)
{
    if (sets_find(text))
        return error_set(err,
                         "'%.*s' is a set, not a counter path; select it with 'set: %.*s' in a "
                         "config, or with --set",
                         TEXT_ARGS(text), TEXT_ARGS(text));
    if (!path_parse(text, path, err))
        return false;

    struct text alias = text_skip(path->counter, text_find(path->counter, '|'));
    if (alias.size > 0)
        return error_set(err,
                         "'%.*s' renames the counter, as only PerfTap's Graphite fork does; remove "
                         "it, or write * for a | that is part of the name",
                         TEXT_ARGS(text_head(alias, SHOWN_BYTES)));
    return !self->local_names || drop_local_host(path, self->local_names, err);
}

static void add_path(struct collector *self, struct text text, struct origin origin,
                     const char *set)
{
    struct rule rule = {.interval_ms = self->interval_ms, .set = set};
    struct buffer place = {.limit = LOCATE_MAX_PATH};
    struct error err;

    if (self->is_full)
        return;
    if (!parse_path(self, text, &rule.path, &err)) {
        settings_mistake(self->settings, origin, "%s", err.message);
        return;
    }
    origin_add(&place, origin);
    rule.origin = buffer_string(&place);
    if (!selection_add(self->selection, rule, &err)) {
        settings_mistake(self->settings, origin, "%s", err.message);
        self->is_full = self->selection->rule_count == SELECTION_MAX_RULES;
    }
    buffer_release(&place);
}

static void add_lines(struct collector *self, const char *name, struct text content,
                      const char *set)
{
    struct counters_file file = {content};
    bool is_empty = true;

    for (struct text path; counters_file_next(&file, &path); is_empty = false)
        add_path(self, path, (struct origin){name, file.line}, set);
    if (is_empty)
        settings_warning(self->settings, (struct origin){name}, "it names no counters");
}

static void add_set(struct collector *self, const struct set *set)
{
    add_lines(self, set->file, text_from(set->content), set->name);
}

/* False if there is no such file. */
static bool add_file(struct collector *self, const char *name, struct origin origin)
{
    struct buffer path = {.limit = LOCATE_MAX_PATH};
    struct buffer content = {0};
    struct error err;
    bool is_found = origin_is_flag(origin) ? locate_in(TEXT_OF("."), name, &path)
                                           : locate_in(file_folder(origin.file), name, &path) ||
                                                 locate_as_perftap(name, &path);

    if (is_found && text_file_read(buffer_string(&path), &content, &err))
        add_lines(self, buffer_string(&path), buffer_text(&content), NULL);
    else if (is_found)
        settings_mistake(self->settings, origin, "%s", err.message);
    buffer_release(&content);
    buffer_release(&path);
    return is_found;
}

/* Stands in for a missing …\CounterDefinitions\X.counters. A copy of that folder that came along
 * with the config goes before the built-in set, since it may have been edited. */
static bool add_perftap_definition(struct collector *self, const char *name, struct origin origin)
{
    struct text rest = text_from(name);
    struct text file = locate_strip_name(&rest);
    struct text folder = locate_strip_name(&rest);
    struct text stem = text_head(file, text_find_last(file, '.'));
    const struct set *set = sets_find(stem);

    if (!text_alike(folder, TEXT_OF("CounterDefinitions")))
        return false;
    if (folder.data != name && add_file(self, folder.data, origin))
        return true;
    if (!set || !text_alike(text_skip(file, stem.size), TEXT_OF(".counters")))
        return false;
    add_set(self, set);
    return true;
}

static bool add_definitions(struct collector *self, const char *name, struct origin origin)
{
    return add_file(self, name, origin) || add_perftap_definition(self, name, origin);
}

static void add_named_file(struct collector *self, const char *name, struct origin origin)
{
    if (add_definitions(self, name, origin))
        return;
    settings_mistake(self->settings, origin, "cannot find the file '%.*s'%s", SHOWN_BYTES, name,
                     origin_is_flag(origin) || file_is_absolute(name)
                         ? ""
                         : " beside the config, in the working directory or beside the program");
}

static void add_named_set(struct collector *self, const char *name, struct origin origin)
{
    const struct set *set = sets_find(text_from(name));

    if (set) {
        add_set(self, set);
        return;
    }
    if (add_definitions(self, name, origin))
        return;

    struct buffer hint = {.limit = MAX_HINT_BYTES};
    struct text nearest = sets_nearest(text_from(name));
    if (nearest.size > 0)
        buffer_add_format(&hint, "did you mean '%.*s'? ", TEXT_ARGS(nearest));
    buffer_add_string(&hint, nearest.size > 0 ? "The sets are " : "the sets are ");
    sets_add_names(&hint);
    settings_mistake(self->settings, origin, "%s'%.*s' is neither a built-in set nor a file; %s",
                     origin_is_flag(origin) ? "" : "set: ", SHOWN_BYTES, name,
                     buffer_string(&hint));
    buffer_release(&hint);
}

static void add_item(struct collector *self, const struct setting *item,
                     const struct option_def *options, uint64_t interval_ms)
{
    struct entry entry = {.interval_ms = interval_ms};

    if (item->kind == SETTING_TEXT)
        entry.path = item->text;
    if (item->kind == SETTING_MAP &&
        !options_read(self->settings, item, &(struct option_group){options, &entry}, 1))
        return;
    if ((entry.set != NULL) + (entry.file != NULL) + (entry.path != NULL) != 1) {
        settings_mistake(self->settings, item->origin, "%s: expected a counter path%s in each item",
                         item->key,
                         interval_ms > 0 ? ", or exactly one of the keys set, file and path," : "");
        return;
    }

    self->interval_ms = entry.interval_ms;
    if (entry.set)
        add_named_set(self, entry.set, setting_find(item, "set")->origin);
    else if (entry.file)
        add_named_file(self, entry.file, setting_find(item, "file")->origin);
    else
        add_path(self, text_trim(text_from(entry.path)),
                 (item->first ? setting_find(item, "path") : item)->origin, NULL);
}

struct selection *collect_selection(struct settings *settings, const struct collect *collect)
{
    struct collector self = {settings, selection_new(), collect->local_names, collect->interval_ms};
    /* After a mistake, the entries may be missing only because they could not be read. */
    bool wants_default = !collect->entries && settings_mistake_count(settings) == 0;
    struct origin nowhere = {""};

    if (!self.selection)
        return NULL;
    if (wants_default && collect->default_set)
        add_named_set(&self, collect->default_set, nowhere);
    else if (wants_default)
        add_path(&self, TEXT_OF("\\*\\*"), nowhere, NULL);

    for (const struct setting *item = collect->entries; item && !self.is_full; item = item->next)
        add_item(&self, item, entry_options, collect->interval_ms);
    for (const struct setting *item = collect->exclusions; item; item = item->next)
        add_item(&self, item, exclusion_options, 0);
    return self.selection;
}
