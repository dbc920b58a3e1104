#include "config/perftap.h"

#include "base/nearest.h"
#include "base/quantity.h"
#include "config/collect.h"
#include "config/locate.h"
#include "config/options.h"
#include "config/perftap_forks.h"

#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { DEFAULT_INTERVAL_MS = 5000, DEFAULT_PORT = 8125, MAX_HOST_BYTES = 253 };

#define DIGITS "0123456789"

struct sampling {
    uint64_t interval_ms;
    const struct setting *files;
    const struct setting *counters;
};

static const struct option_def sampling_options[] = {
    {"sampleInterval", OPTION_DURATION, offsetof(struct sampling, interval_ms),
     COLLECT_MIN_INTERVAL_MS, COLLECT_MAX_INTERVAL_MS},
    {"definitionFilePaths", OPTION_MAP, offsetof(struct sampling, files)},
    {"counterNames", OPTION_MAP, offsetof(struct sampling, counters)},
    {0},
};

enum format { FORMAT_STATSITE, FORMAT_STATSD };
static const char *const formats[] = {"StatSite", "StatsD", NULL};

struct publishing {
    const char *host;
    uint64_t port;
    const char *prefix;
    int format;
};

/* Each release has its own name for the host. */
enum { HOST_OPTIONS = 3 };
static const struct option_def publishing_options[] = {
    {"hostName", OPTION_NAME, offsetof(struct publishing, host), .max = MAX_HOST_BYTES},
    {"hostNameOrAddress", OPTION_NAME, offsetof(struct publishing, host), .max = MAX_HOST_BYTES},
    {"server", OPTION_NAME, offsetof(struct publishing, host), .max = MAX_HOST_BYTES},
    {"port", OPTION_COUNT, offsetof(struct publishing, port), 1, UINT16_MAX},
    {"prefixKey", OPTION_TEXT, offsetof(struct publishing, prefix)},
    {"format", OPTION_CHOICE, offsetof(struct publishing, format), .choices = formats},
    {0},
};

static bool consists_of(const char *string, const char *letters)
{
    return string[strspn(string, letters)] == '\0';
}

static void add_text(struct settings *settings, struct setting *map, const char *key,
                     const char *text, struct origin origin)
{
    settings_add_text(settings, map, text_from(key), text_from(text), origin);
}

/* Adds a map to a list, and returns the map. */
static struct setting *add_item(struct settings *settings, struct setting *list,
                                struct origin origin)
{
    return settings_add_group(settings, list, TEXT_OF(""), SETTING_MAP, origin);
}

/* The one attribute of <element attribute="…"/>, or NULL and a mistake. */
static const struct setting *read_member(struct settings *settings, const struct setting *member,
                                         const char *element, const char *attribute)
{
    const struct option_def options[] = {{attribute, OPTION_NAME}, {0}};
    const char *value = NULL;
    bool is_element = member->kind == SETTING_MAP && setting_is_named(member, element);

    if (is_element && !options_read(settings, member, &(struct option_group){options, &value}, 1))
        return NULL;
    if (!value)
        settings_mistake(settings, member->origin, "%.80s: expected <%s %s=\"...\"/>", member->key,
                         element, attribute);
    return value ? setting_find(member, attribute) : NULL;
}

/* PerfTap's places go before the config's own folder, which is where `file` starts to look. */
static void add_files(struct settings *settings, const struct setting *files, struct setting *list)
{
    struct buffer found = {.limit = LOCATE_MAX_PATH};

    for (const struct setting *member = files->first; member; member = member->next) {
        const struct setting *path = read_member(settings, member, "definitionFile", "path");

        if (path)
            add_text(settings, add_item(settings, list, path->origin), "file",
                     locate_as_perftap(path->text, &found) ? buffer_string(&found) : path->text,
                     path->origin);
    }
    buffer_release(&found);
}

static void add_counters(struct settings *settings, const struct setting *counters,
                         struct setting *list)
{
    for (const struct setting *member = counters->first; member; member = member->next) {
        const struct setting *name = read_member(settings, member, "counter", "name");

        if (name)
            add_text(settings, list, "", name->text, name->origin);
    }
}

static void read_sampling(struct settings *settings, const struct setting *section)
{
    const struct setting *interval = setting_find(section, "sampleInterval");
    struct sampling sampling = {.interval_ms = DEFAULT_INTERVAL_MS};
    struct setting *root = settings_root(settings);
    size_t earlier_mistakes = settings_mistake_count(settings);

    if (options_read(settings, section, &(struct option_group){sampling_options, &sampling}, 1) &&
        interval && consists_of(interval->text, DIGITS))
        settings_mistake(settings, interval->origin,
                         "sampleInterval: to PerfTap a plain number is days; write hh:mm:ss, as "
                         "in 00:00:05");
    add_text(settings, root, "interval", quantity_duration(sampling.interval_ms).string,
             (interval ? interval : section)->origin);

    struct setting *list =
        settings_add_group(settings, root, TEXT_OF("collect"), SETTING_LIST, section->origin);
    if (sampling.files)
        add_files(settings, sampling.files, list);
    if (sampling.counters)
        add_counters(settings, sampling.counters, list);
    if (list && !list->first && settings_mistake_count(settings) == earlier_mistakes)
        settings_mistake(settings, section->origin,
                         "%s names no counters; add a <definitionFile> to <definitionFilePaths>, "
                         "or a <counter> to <counterNames>",
                         section->key);
}

/* Adds the host as a URL has it. Nothing else may get in, or it would become part of the URL. */
static bool add_host(struct buffer *url, const char *host)
{
    struct text inside = text_from(host);
    char address[MAX_HOST_BYTES + 1];
    struct in6_addr bytes;

    if (consists_of(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "-._")) {
        buffer_add_string(url, host);
        return true;
    }
    if (text_strip_prefix(&inside, "[") != text_strip_suffix(&inside, "]"))
        return false;
    snprintf(address, sizeof address, "%.*s", TEXT_ARGS(inside));
    buffer_add_format(url, "[%s]", address);
    return !strchr(address, '%') && uv_inet_pton(AF_INET6, address, &bytes) == 0;
}

static const struct setting *find_host(struct settings *settings, const struct setting *section)
{
    const struct setting *host = NULL;
    size_t count = 0;

    for (size_t i = 0; i < HOST_OPTIONS; i++) {
        const struct setting *found = setting_find(section, publishing_options[i].key);

        host = found ? found : host;
        count += found != NULL;
    }
    if (count != 1)
        settings_mistake(settings, section->origin,
                         "%s: expected exactly one of hostName, hostNameOrAddress and server",
                         section->key);
    return count == 1 ? host : NULL;
}

static bool check_prefix(struct settings *settings, const struct setting *prefix)
{
    return !prefix || !strpbrk(prefix->text, " \t\r\n!;:/.()\\#%$^|") ||
           settings_mistake(settings, prefix->origin,
                            "%s: expected no white space and none of ! ; : / . ( ) \\ # %% $ ^ |, "
                            "found '%.80s'",
                            prefix->key, prefix->text);
}

static void add_output(struct settings *settings, const char *url, struct origin origin,
                       const struct setting *prefix)
{
    struct setting *list = settings_add_group(settings, settings_root(settings), TEXT_OF("send"),
                                              SETTING_LIST, origin);
    struct setting *output = add_item(settings, list, origin);

    add_text(settings, output, "url", url, origin);
    if (prefix && prefix->text[0] != '\0')
        add_text(settings, output, "prefix", prefix->text, prefix->origin);
    add_text(settings, output, "names", "perftap", origin);
}

void perftap_load_publishing(struct settings *settings, const struct setting *section)
{
    struct publishing publishing = {.port = DEFAULT_PORT, .format = FORMAT_STATSITE};
    const struct setting *prefix = setting_find(section, "prefixKey");
    bool is_right =
        options_read(settings, section, &(struct option_group){publishing_options, &publishing}, 1);
    const struct setting *host = is_right || publishing.host ? find_host(settings, section) : NULL;
    struct buffer url = {.limit = 2 * (size_t)MAX_HOST_BYTES};

    is_right &= check_prefix(settings, prefix);
    if (!host)
        return;
    buffer_add_string(&url, publishing.format == FORMAT_STATSD ? "statsd://" : "statsite://");
    if (!add_host(&url, publishing.host))
        is_right = settings_mistake(settings, host->origin,
                                    "%s: expected a host name or an IP address and nothing else, "
                                    "found '%s'",
                                    host->key, publishing.host);
    buffer_add_format(&url, ":%u", (unsigned)publishing.port);
    if (is_right)
        add_output(settings, buffer_string(&url), host->origin, prefix);
    buffer_release(&url);

    if (publishing.format == FORMAT_STATSD)
        settings_warning(settings, setting_find(section, "format")->origin,
                         "format: StatsD sends true gauges. PerfTap sent statsite's lines whatever "
                         "the format, so these land in another tree than its values did; StatSite "
                         "keeps them where they were");
}

enum role { SAMPLING, PUBLISHING, ROLES };

static const struct {
    const char *name;
    enum role role;
} sections[] = {
    {"perfTapCounterSampling", SAMPLING},
    {"nanoTubePublishing", PUBLISHING},
    {"perfTapPublishing", PUBLISHING},
};

/* A section that is not even close to one of PerfTap's belongs to .NET or to a library. */
static void sort_section(struct settings *settings, const struct setting *section,
                         const struct setting *by_role[ROLES])
{
    struct nearest nearest = {.typed = text_from(section->key)};
    enum role role = SAMPLING;

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (nearest_offer(&nearest, text_from(sections[i].name)))
            role = sections[i].role;
    }
    if (nearest.name.size == 0)
        return;
    if (nearest.distance > 0)
        settings_mistake(settings, section->origin, "unknown section '%.80s'; did you mean '%.*s'?",
                         section->key, TEXT_ARGS(nearest.name));
    else if (by_role[role])
        settings_mistake(settings, section->origin, "%s repeats the %s of line %u; keep one",
                         section->key, by_role[role]->key, by_role[role]->origin.line);
    if (!by_role[role])
        by_role[role] = section;
}

bool perftap_load(struct settings *settings, const struct setting *configuration)
{
    const struct setting *by_role[ROLES] = {0};

    if (perftap_forks_refuse(settings, configuration))
        return false;
    for (const struct setting *section = configuration->first; section; section = section->next) {
        if (section->kind == SETTING_MAP)
            sort_section(settings, section, by_role);
    }
    if (!by_role[SAMPLING])
        return settings_mistake(settings, configuration->origin,
                                "this .NET config has no <perfTapCounterSampling>, so it is not "
                                "PerfTap's or names no counters");
    read_sampling(settings, by_role[SAMPLING]);
    if (by_role[PUBLISHING])
        perftap_load_publishing(settings, by_role[PUBLISHING]);
    return true;
}
