#include "config/template.h"

#include "base/quantity.h"
#include "config/collect.h"
#include "config/xml_file.h"

enum { DEFAULT_INTERVAL_MS = 15000, MAX_TEXT_BYTES = 64 << 10 };

/* What an element asks for when it is neither empty nor 0, and tacho does not do. */
struct wish {
    const char *element;
    const char *answer;
};

static const struct wish set_wishes[] = {
    {"Schedule", "tacho starts when it is run; use Task Scheduler or a systemd timer"},
    {"Segment", "tacho writes one file; `history` keeps one within limits"},
    {"SegmentMaxDuration", "tacho writes one file; --for stops it"},
    {"SegmentMaxSize", "a recording has no limit; `history` has one"},
    {"Server", "tacho reads only this machine"},
    {"Task", "tacho runs no task at the end"},
    {"AlertDataCollector", "tacho raises no alerts"},
    {"ConfigurationDataCollector", "tacho collects no registry keys, files or WMI queries"},
    {"ApiTracingDataCollector", "tacho traces no API calls"},
    {NULL},
};

static const struct wish collector_wishes[] = {
    {"SegmentMaxRecords", "-n stops tacho after a number of rounds"},
    {"LogCircular", "a recording has no limit; `history` drops the oldest rounds"},
    {"LogAppend", "a recording is a new file; `history` goes on with one"},
    {"DataSourceName", "tacho writes to no SQL database"},
    {NULL},
};

static const struct wish manager_wishes[] = {
    {"Enabled", "tacho has no data manager to make reports and remove old files"},
    {NULL},
};

/* Trimmed, and empty for an element that is NULL. */
static struct text text_of(struct settings *settings, const struct setting *element)
{
    struct buffer joined = {.limit = MAX_TEXT_BYTES};

    for (const struct setting *piece = element ? element->first : NULL; piece;
         piece = piece->next) {
        if (setting_is_named(piece, XML_FILE_TEXT))
            buffer_add_string(&joined, piece->text);
    }
    if (element && joined.failed)
        settings_mistake(settings, element->origin, "<%.80s>: longer than the limit of %d bytes",
                         element->key, MAX_TEXT_BYTES);

    struct text text = text_from(settings_keep(settings, text_trim(buffer_text(&joined))));
    buffer_release(&joined);
    return text;
}

static bool is_asked_for(struct settings *settings, const struct setting *element)
{
    struct text text = text_of(settings, element);

    if (text.size == 0)
        return element->first != NULL;
    return !text_is(text, "0") && !text_alike(text, TEXT_OF("false"));
}

static void name_wishes(struct settings *settings, const struct setting *parent,
                        const struct wish *wishes)
{
    for (const struct setting *element = parent->first; element; element = element->next) {
        for (const struct wish *wish = wishes; wish->element; wish++) {
            if (setting_is_named(element, wish->element) && is_asked_for(settings, element))
                settings_warning(settings, element->origin, "<%s> is ignored: %s", wish->element,
                                 wish->answer);
        }
    }
}

static void name_format(struct settings *settings, const struct setting *collector)
{
    const struct setting *format = setting_find(collector, "LogFileFormat");
    struct text code = text_of(settings, format);

    if (text_is(code, "0") || text_is(code, "1"))
        settings_warning(settings, format->origin,
                         "<LogFileFormat> is ignored: `tacho convert` makes %s of a recording",
                         text_is(code, "0") ? "CSV" : "TSV");
    else if (text_is(code, "2"))
        settings_warning(settings, format->origin,
                         "<LogFileFormat> is ignored: tacho writes to no SQL database");
}

static struct text value_of(struct settings *settings, const struct setting *provider,
                            const char *name)
{
    struct text value = text_of(settings, setting_find(setting_find(provider, name), "Value"));

    return value.size > 0 ? value : TEXT_OF("0");
}

static void name_providers(struct settings *settings, const struct setting *collector)
{
    size_t count = 0;

    for (const struct setting *provider = collector->first; provider; provider = provider->next) {
        if (!setting_is_named(provider, "TraceDataProvider"))
            continue;

        struct text name = text_of(settings, setting_find(provider, "DisplayName"));
        if (name.size == 0)
            name = text_of(settings, setting_find(provider, "Guid"));

        struct text keywords = value_of(settings, provider, "KeywordsAny");
        struct text level = value_of(settings, provider, "Level");
        settings_warning(settings, provider->origin,
                         "<TraceDataProvider> is ignored: tacho records no traces; to query this "
                         "one, give `tacho query` --events \"%.*s:%.*s:%.*s\"",
                         TEXT_ARGS(name), TEXT_ARGS(keywords), TEXT_ARGS(level));
        count++;
    }
    if (count == 0)
        settings_warning(settings, collector->origin,
                         "<TraceDataCollector> is ignored: tacho records no traces");
}

/* 0 if it is missing, empty or wrong. */
static uint64_t read_seconds(struct settings *settings, const struct setting *element,
                             uint64_t min_ms, uint64_t max_ms)
{
    struct text text = text_of(settings, element);
    uint64_t seconds;

    if (text.size == 0)
        return 0;
    if (text_to_u64(text, &seconds) && seconds <= max_ms / 1000 && seconds * 1000 >= min_ms)
        return seconds * 1000;
    return settings_mistake(settings, element->origin,
                            "<%s>: expected whole seconds from %d to %d, not '%.*s'", element->key,
                            min_ms > 0, (int)(max_ms / 1000), TEXT_ARGS(text_head(text, 80)));
}

static void add_duration(struct settings *settings, struct setting *map, const char *key,
                         uint64_t ms, struct origin origin)
{
    settings_add_text(settings, map, text_from(key), text_from(quantity_duration(ms).string),
                      origin);
}

/* The first collector's interval becomes the config's, so that --interval replaces it. */
static void read_collector(struct settings *settings, const struct setting *collector,
                           struct setting *list, uint64_t *usual_ms)
{
    uint64_t interval_ms = read_seconds(settings, setting_find(collector, "SampleInterval"),
                                        COLLECT_MIN_INTERVAL_MS, COLLECT_MAX_INTERVAL_MS);

    if (interval_ms == 0)
        interval_ms = DEFAULT_INTERVAL_MS;
    if (*usual_ms == 0) {
        *usual_ms = interval_ms;
        add_duration(settings, settings_root(settings), "interval", interval_ms, collector->origin);
    }
    for (const struct setting *counter = collector->first; counter; counter = counter->next) {
        struct text path =
            setting_is_named(counter, "Counter") ? text_of(settings, counter) : TEXT_OF("");

        if (path.size == 0)
            continue;

        struct setting *item =
            settings_add_group(settings, list, TEXT_OF(""), SETTING_MAP, counter->origin);
        settings_add_text(settings, item, TEXT_OF("path"), path, counter->origin);
        if (interval_ms != *usual_ms)
            add_duration(settings, item, "interval", interval_ms, counter->origin);
    }
    name_wishes(settings, collector, collector_wishes);
    name_format(settings, collector);
}

bool template_load(struct settings *settings, const struct setting *set)
{
    struct setting *root = settings_root(settings);
    struct setting *list =
        settings_add_group(settings, root, TEXT_OF("collect"), SETTING_LIST, set->origin);
    const struct setting *duration = setting_find(set, "Duration");
    uint64_t duration_ms = read_seconds(settings, duration, 0, COLLECT_MAX_DURATION_MS);
    uint64_t usual_ms = 0;

    if (duration_ms > 0)
        add_duration(settings, root, "duration", duration_ms, duration->origin);
    name_wishes(settings, set, set_wishes);
    for (const struct setting *element = set->first; element; element = element->next) {
        if (setting_is_named(element, "PerformanceCounterDataCollector"))
            read_collector(settings, element, list, &usual_ms);
        else if (setting_is_named(element, "TraceDataCollector"))
            name_providers(settings, element);
        else if (setting_is_named(element, "DataManager"))
            name_wishes(settings, element, manager_wishes);
    }
    return (list && list->first) ||
           settings_mistake(settings, set->origin,
                            "this Data Collector Set has no <Counter>, so there is nothing to "
                            "collect");
}
