#include "web/status.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"

static void add_count(struct buffer *json, const char *name, uint64_t count)
{
    buffer_add_format(json, "\"%s\":", name);
    number_add_u64(json, count);
    buffer_add_byte(json, ',');
}

static void begin_item(struct buffer *json, size_t position, const char *name)
{
    buffer_add_string(json, position > 0 ? ",{\"name\":" : "{\"name\":");
    json_add_string(json, text_from(name));
    buffer_add_byte(json, ',');
}

static void end_item(struct buffer *json, const struct mishap *last_error)
{
    if (!last_error) {
        buffer_add_string(json, "\"last_error\":null}");
        return;
    }
    buffer_add_string(json, "\"last_error\":{");
    add_count(json, "time", (uint64_t)last_error->time_s * 1000);
    buffer_add_string(json, "\"message\":");
    json_add_string(json, text_from(last_error->message));
    buffer_add_string(json, "}}");
}

static void add_sources(struct buffer *json, struct reader *const *readers)
{
    for (size_t count = 0; *readers; readers++) {
        const struct reader_health source = reader_health(*readers);

        if (!source.is_used)
            continue;
        begin_item(json, count++, source.name);
        buffer_add_format(json, "\"up\":%s,", source.is_up ? "true" : "false");
        add_count(json, "errors", source.errors);
        buffer_add_string(json, "\"read_ms\":");
        number_add(json, source.reads > 0
                             ? (double)source.read_ns / (double)source.reads / (double)NS_PER_MS
                             : 0);
        buffer_add_byte(json, ',');
        add_count(json, "events_lost", source.events.lost);
        end_item(json, source.last_error);
    }
}

static void add_outputs(struct buffer *json, const struct outputs *outputs)
{
    struct output_health output;

    for (size_t position = 0, count = 0; outputs_next_health(outputs, &position, &output);) {
        begin_item(json, count++, output.name);
        add_count(json, "sent", output.sink.values_sent);
        add_count(json, "queued", output.sink.values_queued);
        add_count(json, "dropped", output.sink.values_dropped);
        add_count(json, "errors", output.sink.errors);
        end_item(json, output.sink.last_error);
    }
}

void status_add(struct buffer *json, const struct health *health)
{
    buffer_add_byte(json, '{');
    add_count(json, "rounds", health ? health->rounds : 0);
    add_count(json, "late_rounds", health ? health->late_rounds : 0);
    add_count(json, "series", health ? health->series : 0);
    buffer_add_string(json, "\"sources\":[");
    if (health)
        add_sources(json, health->readers);
    buffer_add_string(json, "],\"outputs\":[");
    if (health)
        add_outputs(json, health->outputs);
    buffer_add_string(json, "]}");
}
