#include "sinks/sink.h"

#include "base/nearest.h"
#include "sinks/appinsights/appinsights.h"
#include "sinks/http/feed.h"
#include "sinks/http/otlp.h"
#include "sinks/http/remote_write.h"
#include "sinks/lines/line_sink.h"
#include "sinks/lines/protocol.h"
#include "sinks/scheme.h"

enum { MAX_LIST_BYTES = 600, SHOWN_BYTES = 80 };

static const struct scheme schemes[] = {
    {"statsd", line_sink_read, &statsd_protocol},
    {"statsite", line_sink_read, &statsite_protocol},
    {"dogstatsd", line_sink_read, &dogstatsd_protocol},
    {"graphite", line_sink_read, &graphite_protocol},
    {"graphite+udp", line_sink_read, &graphite_udp_protocol},
    {"remote-write+http", feed_read, &remote_write_protocol},
    {"remote-write+https", feed_read, &remote_write_protocol},
    {"otlp+http", feed_read, &otlp_protocol},
    {"otlp+https", feed_read, &otlp_protocol},
    {"appinsights", http_sink_read, &appinsights_protocol},
};

static const struct scheme *find_scheme(struct settings *settings, struct origin origin,
                                        struct text name)
{
    struct nearest nearest = {.typed = name};
    struct buffer hint = {.limit = MAX_LIST_BYTES};

    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (text_alike(name, text_from(schemes[i].name)))
            return &schemes[i];
        nearest_offer(&nearest, text_from(schemes[i].name));
    }
    if (nearest.name.size > 0)
        buffer_add_format(&hint, "; did you mean '%.*s'? The", TEXT_ARGS(nearest.name));
    else
        buffer_add_string(&hint, "; the");
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        buffer_add_format(&hint, "%s%s", i == 0 ? " schemes are " : ", ", schemes[i].name);
    settings_mistake(settings, origin, "url: unknown scheme '%.*s'%s",
                     TEXT_ARGS(text_head(name, SHOWN_BYTES)), buffer_string(&hint));
    buffer_release(&hint);
    return NULL;
}

/* A map outside the tree, so that the URL's options can join the entry's and the entry stays as it
 * was written. NULL when out of memory. */
static struct setting *copy_options(struct settings *settings, const struct setting *entry,
                                    const struct setting *url)
{
    struct setting *map = settings_allocate(settings, sizeof *map);

    if (!map)
        return NULL;
    *map = (struct setting){SETTING_MAP, entry->key, "", entry->origin,
                            .is_incomplete = entry->is_incomplete};
    for (const struct setting *option = entry->first; option; option = option->next) {
        if (option == url)
            continue;
        struct setting *copy =
            settings_add_group(settings, map, text_from(option->key), option->kind, option->origin);
        if (!copy)
            return NULL;
        *copy = *option;
        copy->next = NULL;
    }
    return map;
}

bool sink_plan_read(struct settings *settings, const struct setting *entry, struct sink_plan *plan)
{
    const struct setting *url = entry->kind == SETTING_MAP ? setting_find(entry, "url") : entry;
    struct error err;

    if (!url && entry->is_incomplete)
        return false;
    if (!url || url->kind != SETTING_TEXT)
        return settings_mistake(settings, entry->origin,
                                "send: expected a URL such as statsd://127.0.0.1:8125, alone or "
                                "under the key url");

    struct destination destination = {.origin = url->origin};
    if (!url_parse(text_trim(text_from(url->text)), &destination.url, &err))
        return settings_mistake(settings, url->origin, "url: %s", err.message);

    const struct scheme *scheme = find_scheme(settings, url->origin, destination.url.scheme);
    struct setting *options = scheme ? copy_options(settings, entry, url) : NULL;
    if (!options)
        return false;
    destination.url.scheme = text_from(scheme->name);
    destination.options = options;
    plan->entry = entry;

    bool is_right = url_read_options(&destination.url, settings, options, url->origin);
    return scheme->read(scheme->protocol, settings, &destination, plan) && is_right;
}
