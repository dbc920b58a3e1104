#include "config/options.h"

#include "base/nearest.h"
#include "base/quantity.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LIST_BYTES = 600, SHOWN_BYTES = 80 };

/* A flag names itself in the origin, so the key would only repeat it. */
static bool wrong_value(struct settings *settings, const struct setting *setting,
                        const char *expected)
{
    const char *key = setting->origin.line > 0 || setting->origin.file[0] != '-' ||
                              !strstr(setting->origin.file, setting->key)
                          ? setting->key
                          : "";
    const char *colon = key[0] ? ": " : "";

    if (setting->kind != SETTING_TEXT || setting->text[0] == '\0')
        return settings_mistake(settings, setting->origin, "%s%sexpected %s, found %s", key, colon,
                                expected,
                                setting->kind == SETTING_LIST  ? "a list"
                                : setting->kind == SETTING_MAP ? "keys"
                                                               : "nothing");
    return settings_mistake(settings, setting->origin, "%s%sexpected %s, found '%.*s'", key, colon,
                            expected, SHOWN_BYTES, setting->text);
}

static int position_of(const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        if (text_alike(text_from(text), text_from(choices[i])))
            return i;
    }
    return -1;
}

static bool read_choice(struct settings *settings, const struct setting *setting,
                        const char *const *choices, int *value)
{
    struct buffer expected = {.limit = MAX_LIST_BYTES};
    int position = position_of(setting->text, choices);

    if (position >= 0) {
        *value = position;
        return true;
    }
    for (size_t i = 0; choices[i]; i++)
        buffer_add_format(&expected, "%s%s",
                          i == 0           ? ""
                          : choices[i + 1] ? ", "
                                           : " or ",
                          choices[i]);
    wrong_value(settings, setting, buffer_string(&expected));
    buffer_release(&expected);
    return false;
}

static bool read_flag(struct settings *settings, const struct setting *setting, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int position = position_of(setting->text, words);

    if (position < 0)
        return wrong_value(settings, setting, "true or false");
    *value = position % 2 == 1;
    return true;
}

static struct quantity_text print_count(uint64_t count)
{
    struct quantity_text text;

    snprintf(text.string, sizeof text.string, "%" PRIu64, count);
    return text;
}

static bool read_number(struct settings *settings, const struct setting *setting,
                        const struct option_def *option, uint64_t *value)
{
    static const struct {
        bool (*parse)(struct text text, uint64_t *value);
        struct quantity_text (*print)(uint64_t value);
        const char *noun;
        const char *forms;
    } kinds[] = {
        [OPTION_COUNT] = {text_to_u64, print_count, "a whole number", ""},
        [OPTION_DURATION] = {quantity_parse_duration, quantity_duration, "a duration",
                             " (" QUANTITY_DURATION_FORMS ")"},
        [OPTION_SIZE] = {quantity_parse_size, quantity_size, "a size",
                         " (" QUANTITY_SIZE_FORMS ")"},
    };
    char expected[MAX_LIST_BYTES];
    uint64_t number;

    assert(kinds[option->kind].parse);
    bool is_number = kinds[option->kind].parse(text_from(setting->text), &number);
    if (is_number && number >= option->min && number <= option->max) {
        *value = number;
        return true;
    }
    snprintf(expected, sizeof expected, "%s from %s to %s%s", kinds[option->kind].noun,
             kinds[option->kind].print(option->min).string,
             kinds[option->kind].print(option->max).string,
             is_number ? "" : kinds[option->kind].forms);
    return wrong_value(settings, setting, expected);
}

static bool read_text(struct settings *settings, const struct setting *setting,
                      const struct option_def *option, const char **value)
{
    char expected[MAX_LIST_BYTES];

    if (setting->kind != SETTING_TEXT || (option->kind == OPTION_NAME && setting->text[0] == '\0'))
        return wrong_value(settings, setting, "some text");
    if (option->max > 0 && strlen(setting->text) > option->max) {
        snprintf(expected, sizeof expected, "at most %" PRIu64 " bytes", option->max);
        return wrong_value(settings, setting, expected);
    }
    *value = setting->text;
    return true;
}

static bool is_blank(const struct setting *setting)
{
    return setting->kind == SETTING_TEXT && setting->text[0] == '\0';
}

static bool read_list(struct settings *settings, const struct setting *setting,
                      const struct setting **first)
{
    if (setting->kind == SETTING_LIST || is_blank(setting)) {
        *first = setting->first;
        return true;
    }

    struct setting *only = settings_allocate(settings, sizeof *only);
    if (!only)
        return false;
    *only = *setting;
    only->next = NULL;
    *first = only;
    return true;
}

static bool read_value(struct settings *settings, const struct setting *setting,
                       const struct option_def *option, void *field)
{
    switch (option->kind) {
    case OPTION_TEXT:
    case OPTION_NAME:
        return read_text(settings, setting, option, field);
    case OPTION_FLAG:
        return read_flag(settings, setting, field);
    case OPTION_CHOICE:
        return read_choice(settings, setting, option->choices, field);
    case OPTION_LIST:
        return read_list(settings, setting, field);
    case OPTION_MAP:
        if (setting->kind != SETTING_MAP && !is_blank(setting))
            return wrong_value(settings, setting, "keys with their values");
        *(const struct setting **)field = setting;
        return true;
    default:
        return read_number(settings, setting, option, field);
    }
}

static bool unknown_key(struct settings *settings, const struct setting *entry,
                        const struct option_group *groups, size_t group_count)
{
    struct nearest nearest = {.typed = text_from(entry->key)};
    struct buffer keys = {.limit = MAX_LIST_BYTES};

    for (size_t i = 0; i < group_count; i++) {
        for (const struct option_def *option = groups[i].options; option->key; option++) {
            nearest_offer(&nearest, text_from(option->key));
            buffer_add_format(&keys, "%s%s", keys.size > 0 ? ", " : "", option->key);
        }
    }
    if (nearest.name.size > 0)
        settings_mistake(settings, entry->origin, "unknown key '%.*s'; did you mean '%.*s'?",
                         SHOWN_BYTES, entry->key, TEXT_ARGS(nearest.name));
    else
        settings_mistake(settings, entry->origin, "unknown key '%.*s'; the keys here are %s",
                         SHOWN_BYTES, entry->key, buffer_string(&keys));
    buffer_release(&keys);
    return false;
}

static bool read_entry(struct settings *settings, const struct setting *map,
                       const struct setting *entry, const struct option_group *groups,
                       size_t group_count)
{
    for (size_t i = 0; i < group_count; i++) {
        for (const struct option_def *option = groups[i].options; option->key; option++) {
            if (!setting_is_named(entry, option->key))
                continue;
            if (setting_find(map, option->key) != entry)
                return settings_mistake(settings, entry->origin, "%s: given twice; keep one",
                                        entry->key);
            return read_value(settings, entry, option, (char *)groups[i].values + option->offset);
        }
    }
    return unknown_key(settings, entry, groups, group_count);
}

bool options_read(struct settings *settings, const struct setting *map,
                  const struct option_group *groups, size_t group_count)
{
    bool is_right = !map || !map->is_incomplete;

    for (const struct setting *entry = map ? map->first : NULL; entry; entry = entry->next)
        is_right &= read_entry(settings, map, entry, groups, group_count);
    return is_right;
}
