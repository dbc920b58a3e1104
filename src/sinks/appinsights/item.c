#include "sinks/appinsights/item.h"

#include "base/calendar.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/number.h"
#include "model/dimensions.h"

#include <inttypes.h>
#include <stdio.h>

/* The service counts characters, so text of this many bytes always fits. A dimension's value may
 * have 8192, which is more than a frame holds. */
enum { MAX_NAME = 150, MAX_TAG = 256, DIGEST_SIZE = 9 };

/* Any other object is a namespace by its own name. */
static const struct {
    const char *object;
    const char *name;
} namespaces[] = {
    {".NET GC", "dotnet.gc"},
    {".NET Allocations", "dotnet.gc"},
    {".NET CPU", "system.cpu"},
    {".NET Memory", "system.memory"},
};

/* Welford's way, since a sum of squares loses the deviation of large values. */
bool aggregate_add(struct aggregate *aggregate, double value)
{
    struct aggregate next = {aggregate->count + 1, aggregate->sum + value, value, value};

    if (aggregate->count > 0) {
        next.min = fmin(aggregate->min, value);
        next.max = fmax(aggregate->max, value);
        next.squares = aggregate->squares + (value - aggregate->sum / aggregate->count) *
                                                (value - next.sum / next.count);
    }
    if (!isfinite(next.sum) || !isfinite(next.squares))
        return false;
    *aggregate = next;
    return true;
}

/* What is too long is cut, and ends in a digest of the whole, so that two names stay two. */
static void add_limited(struct buffer *out, const char *prefix, struct text text, size_t max_size)
{
    char string[MAX_TAG + 1];
    char digest[DIGEST_SIZE + 1] = "";
    size_t room = max_size - text_from(prefix).size;

    if (text.size > room) {
        snprintf(digest, sizeof digest, "~%08" PRIx32, (uint32_t)hash_text(text));
        room -= DIGEST_SIZE;
        while (room > 0 && ((uint8_t)text.data[room] & 0xC0) == 0x80) /* within a character */
            room--;
    }
    snprintf(string, sizeof string, "%s%.*s%s", prefix, TEXT_ARGS(text_head(text, room)), digest);
    json_add_string(out, text_from(string));
}

static void add_instance(struct buffer *out, const struct instance *instance)
{
    struct text labels = instance->labels;

    buffer_add_string(out, ",\"instance\":");
    json_add_string(out, instance->name);
    for (struct text key, value; instance_next_label(&labels, &key, &value);) {
        buffer_add_byte(out, ',');
        add_limited(out, dimensions_prefix(key), key, MAX_NAME);
        buffer_add_byte(out, ':');
        json_add_string(out, value);
    }
}

static struct text namespace_of(struct text object)
{
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        if (text_is(object, namespaces[i].object))
            return text_from(namespaces[i].name);
    }
    return object;
}

void item_add_start(struct buffer *out, int64_t window_start_ns)
{
    buffer_add_format(
        out, "{\"name\":\"Microsoft.ApplicationInsights.Metric\",\"time\":\"%s\",\"iKey\":",
        calendar_rfc3339(window_start_ns).string);
}

void item_add_names(struct buffer *out, const struct series *series, const char *role,
                    uint64_t window_ms)
{
    struct path path = series_path(series);

    buffer_add_string(out, ",\"tags\":{\"ai.cloud.role\":");
    add_limited(out, "", text_from(role), MAX_TAG);
    buffer_add_string(out, ",\"ai.cloud.roleInstance\":");
    add_limited(out, "", path.host, MAX_TAG);
    buffer_add_string(out, "},\"data\":{\"baseType\":\"MetricData\",\"baseData\":{\"ver\":2,"
                           "\"properties\":{\"_MS.AggregationIntervalMs\":\"");
    number_add_u64(out, window_ms);
    buffer_add_string(out, "\",\"object\":");
    json_add_string(out, path.object);
    if (series->instance)
        add_instance(out, series->instance);
    buffer_add_string(out, "},\"metrics\":[{\"ns\":");
    add_limited(out, "", namespace_of(path.object), MAX_TAG);
    buffer_add_string(out, ",\"name\":");
    add_limited(out, "", path.counter, MAX_NAME);
}

void item_add_aggregate(struct buffer *out, const struct aggregate *aggregate)
{
    /* The mean of equal values can be off by a rounding, which is no deviation. */
    bool varies = aggregate->min < aggregate->max && aggregate->squares > 0;

    buffer_add_string(out, ",\"kind\":\"Aggregation\",\"value\":");
    number_add_exact(out, aggregate->sum);
    buffer_add_string(out, ",\"count\":");
    number_add_u64(out, aggregate->count);
    buffer_add_string(out, ",\"min\":");
    number_add_exact(out, aggregate->min);
    buffer_add_string(out, ",\"max\":");
    number_add_exact(out, aggregate->max);
    buffer_add_string(out, ",\"stdDev\":");
    number_add_exact(out, varies ? sqrt(aggregate->squares / aggregate->count) : 0);
    buffer_add_string(out, "}]}}}\n");
}
