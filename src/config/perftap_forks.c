#include "config/perftap_forks.h"

#define GRAPHITE_FORK "PerfTap's Graphite fork"
#define SIGNALFX_FORK "PerfCounterReporter, SignalFx's fork of PerfTap"

/* What `name` is when it lies in `section`, or for a NULL section in <configuration>. */
static const struct spelling {
    const char *section;
    const char *name;
    const char *fork;
    const char *advice;
} spellings[] = {
    {"perfTapCounterSampling", "metricHost", GRAPHITE_FORK,
     "remove it and pass --to graphite+udp://HOST:PORT"},
    {"perfTapCounterSampling", "metricHostPort", GRAPHITE_FORK,
     "remove it and give the port in the URL of --to"},
    {"perfTapCounterSampling", "metricPrefix", GRAPHITE_FORK,
     "remove it and add ?prefix=NAME to the URL of --to; the host always follows the prefix"},
    {"perfTapCounterSampling", "filters", GRAPHITE_FORK,
     "in a YAML config, list paths such as '\\*(*isatap*)\\*' under 'exclude:'"},
    {"perfTapCounterSampling", "addInstanceNameToMetrics", "a patched PerfTap",
     "remove it; names always hold the host, which --host sets"},
    {"nanoTubePublishing", "addInstanceNameToMetrics", "a patched PerfTap",
     "remove it; names always hold the host, which --host sets"},
    {NULL, "counterSampling", SIGNALFX_FORK,
     "rename it to perfTapCounterSampling, and say where to send with --to"},
};

static const char *app_setting(const struct setting *configuration, const char *key,
                               struct origin *origin)
{
    const struct setting *section = setting_find(configuration, "appSettings");

    for (const struct setting *add = section ? section->first : NULL; add; add = add->next) {
        const struct setting *name = setting_find(add, "key");
        const struct setting *value = setting_find(add, "value");

        if (name && value && text_alike(text_from(name->text), text_from(key))) {
            *origin = add->origin;
            return value->text;
        }
    }
    return NULL;
}

static void refuse_app_settings(struct settings *settings, const struct setting *configuration)
{
    struct origin origin;
    const char *port = app_setting(configuration, "port", &origin);
    const char *prefix = app_setting(configuration, "prefix", &origin);
    const char *host = app_setting(configuration, "host", &origin);

    if (host && setting_find(configuration, "perfTapCounterSampling"))
        settings_mistake(settings, origin,
                         "a host in appSettings belongs to a patched PerfTap; remove it and pass "
                         "--to 'statsd://%.255s:%.5s?names=perftap%s%.80s'",
                         host, port ? port : "8125", prefix ? "&prefix=" : "",
                         prefix ? prefix : "");
}

bool perftap_forks_refuse(struct settings *settings, const struct setting *configuration)
{
    size_t earlier_mistakes = settings_mistake_count(settings);

    for (const struct spelling *row = spellings; row < spellings + COUNT_OF(spellings); row++) {
        const struct setting *found = setting_find(
            row->section ? setting_find(configuration, row->section) : configuration, row->name);

        if (found)
            settings_mistake(settings, found->origin, "%s belongs to %s; %s", row->name, row->fork,
                             row->advice);
    }
    refuse_app_settings(settings, configuration);
    return settings_mistake_count(settings) > earlier_mistakes;
}
