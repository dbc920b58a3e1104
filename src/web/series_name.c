#include "web/series_name.h"

#include "base/json.h"
#include "base/number.h"
#include "model/match.h"
#include "query/query.h"

enum { MAX_PATH_BYTES = 64 << 10 };

bool series_name_matches(const struct series *series, struct path path)
{
    return match_names_object(path, series->schema) && match_names_counter(path, series->counter) &&
           path_selects_host(path, series->host) &&
           (series->instance ? match_names_instance(path, series->schema, series->instance->name)
                             : path_selects_all_instances(path));
}

static void add_member(struct buffer *json, const char *start, struct text value)
{
    buffer_add_string(json, start);
    json_add_string(json, value);
}

static void add_path(struct buffer *json, struct path path)
{
    struct buffer text = {.limit = MAX_PATH_BYTES};

    path.host = (struct text){0};
    path_add(&text, path, '*');
    add_member(json, "\"path\":", buffer_text(&text));
    json->failed |= text.failed;
    buffer_release(&text);
}

static void add_matches(struct buffer *json, const struct series *series, const struct path *paths,
                        size_t path_count)
{
    size_t count = 0;

    buffer_add_string(json, ",\"matches\":[");
    for (size_t i = 0; i < path_count; i++) {
        if (!series_name_matches(series, paths[i]))
            continue;
        if (count++ > 0)
            buffer_add_byte(json, ',');
        number_add_u64(json, i);
    }
    buffer_add_byte(json, ']');
}

void series_name_add(struct buffer *json, const struct series *series, const struct path *paths,
                     size_t path_count)
{
    const struct instance *instance = series->instance;
    const struct path path = series_path(series);

    add_path(json, path);
    add_member(json, ",\"host\":", path.host);
    add_member(json, ",\"object\":", path.object);
    if (instance)
        add_member(json, ",\"instance\":", path.instance);
    else
        buffer_add_string(json, ",\"instance\":null");
    add_member(json, ",\"counter\":", path.counter);
    if (instance && instance->labels.size > 0) {
        buffer_add_string(json, ",\"labels\":");
        query_add_value(json, (struct value){VALUE_LABELS, .text = instance->labels});
    }
    add_member(json, ",\"unit\":", text_from(schema_unit_name(series->counter)));
    buffer_add_format(json, ",\"is_total\":%s", series_is_total(series) ? "true" : "false");
    if (path_count > 0)
        add_matches(json, series, paths, path_count);
}
