#include "config/perftap_installer.h"

#include "config/options.h"
#include "config/perftap.h"

enum { HOST_NAME, PORT, KEY, FORMAT, SAMPLE_INTERVAL, DEFINITION_PATHS, COUNTER_NAMES, OPTIONS };

static const struct {
    const char *name;
    const char *attribute; /* of PerfTap's publishing section, if it is one */
    const char *fallback;
} known[OPTIONS] = {
    [HOST_NAME] = {"HostName", "hostName"},
    [PORT] = {"Port", "port"},
    [KEY] = {"Key", "prefixKey"},
    [FORMAT] = {"Format", "format"},
    [SAMPLE_INTERVAL] = {"SampleInterval", NULL, "00:00:05"},
    [DEFINITION_PATHS] = {"DefinitionPaths", NULL, "system"},
    [COUNTER_NAMES] = {"CounterNames"},
};

static struct origin origin_of(size_t option)
{
    return (struct origin){known[option].name};
}

static bool read_values(struct settings *settings, const char *const *options, size_t count,
                        const char *values[OPTIONS])
{
    const struct origin origin = {"--perftap"};
    struct setting given = {SETTING_MAP, "perftap", "", origin};
    struct option_def defs[OPTIONS + 1] = {{0}};

    for (size_t i = 0; i < count; i++) {
        struct text option = text_from(options[i]);
        size_t equals = text_find(option, '=');

        if (equals == option.size)
            return settings_mistake(settings, origin, "expected NAME=VALUE, found '%.80s'",
                                    options[i]);
        settings_add_text(settings, &given, text_head(option, equals),
                          text_trim(text_skip(option, equals + 1)), origin);
    }
    for (size_t i = 0; i < OPTIONS; i++)
        defs[i] = (struct option_def){known[i].name, OPTION_TEXT, i * sizeof values[0]};
    if (!options_read(settings, &given, &(struct option_group){defs, values}, 1))
        return false;

    for (size_t i = 0; i < OPTIONS; i++) {
        if (!values[i] || values[i][0] == '\0')
            values[i] = known[i].fallback;
    }
    return values[HOST_NAME] ||
           settings_mistake(settings, origin, "HostName is required: the receiver of the values");
}

/* An instance may hold a semicolon, so one ends a path only before another path or the end. */
static bool next_counter(struct text *rest, struct text *path)
{
    size_t size = 0;

    for (; size < rest->size; size++) {
        struct text after = text_trim(text_skip(*rest, size + 1));

        if (rest->data[size] == ';' && (after.size == 0 || after.data[0] == '\\'))
            break;
    }
    bool has_more = rest->size > 0;
    *path = text_head(*rest, size);
    *rest = text_skip(*rest, size + 1);
    return has_more;
}

static void add_item(struct settings *settings, struct setting *list, const char *key,
                     struct text text, struct origin origin)
{
    if (text_trim(text).size > 0)
        settings_add_text(settings,
                          settings_add_group(settings, list, TEXT_OF(""), SETTING_MAP, origin),
                          text_from(key), text_trim(text), origin);
}

static void add_sampling(struct settings *settings, const char *const values[OPTIONS])
{
    struct setting *root = settings_root(settings);
    struct text files = text_from(values[DEFINITION_PATHS]);
    struct text counters = text_from(values[COUNTER_NAMES]);
    struct text part;

    settings_add_text(settings, root, TEXT_OF("interval"), text_from(values[SAMPLE_INTERVAL]),
                      origin_of(SAMPLE_INTERVAL));

    struct setting *list = settings_add_group(settings, root, TEXT_OF("collect"), SETTING_LIST,
                                              origin_of(DEFINITION_PATHS));
    while (text_next_part(&files, ';', &part))
        add_item(settings, list, "set", part, origin_of(DEFINITION_PATHS));
    while (next_counter(&counters, &part))
        add_item(settings, list, "path", part, origin_of(COUNTER_NAMES));
    if (list && !list->first)
        settings_mistake(settings, list->origin,
                         "with no CounterNames, there is nothing to collect");
}

static void add_publishing(struct settings *settings, const char *const values[OPTIONS])
{
    struct setting section = {SETTING_MAP, "perfTapPublishing", "", origin_of(HOST_NAME)};

    for (size_t i = 0; i < OPTIONS; i++) {
        if (known[i].attribute && values[i])
            settings_add_text(settings, &section, text_from(known[i].attribute),
                              text_from(values[i]), origin_of(i));
    }
    perftap_load_publishing(settings, &section);
}

void perftap_installer_load(struct settings *settings, const char *const *options, size_t count)
{
    const char *values[OPTIONS] = {0};

    if (!read_values(settings, options, count, values))
        return;
    add_sampling(settings, values);
    add_publishing(settings, values);
}
