/* One JSON object a line. */
#include "sinks/print/layout.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"
#include "query/query.h"

static void add_raw(struct buffer *out, const struct sample *sample)
{
    const struct counter_type *type = sample_type(sample);

    buffer_add_string(out, ",\"raw\":");
    sample_add_raw(out, sample);
    buffer_add_string(out, ",\"base\":");
    if (type->second == SECOND_NONE)
        buffer_add_string(out, "null");
    else
        number_add_u64(out, sample->raw.second);
    buffer_add_format(out, ",\"type\":\"%s\"", type->name);
}

static void add_sample(struct page *page, const char *time, const struct sample *sample)
{
    const struct instance *instance = sample->series->instance;
    struct path path = series_path(sample->series);
    struct buffer *out = &page->text;

    buffer_add_string(out, "{\"time\":");
    json_add_string(out, text_from(time));
    buffer_add_string(out, ",\"host\":");
    json_add_string(out, path.host);
    buffer_add_string(out, ",\"object\":");
    json_add_string(out, path.object);
    buffer_add_string(out, ",\"instance\":");
    if (instance)
        json_add_string(out, path.instance);
    else
        buffer_add_string(out, "null");
    buffer_add_string(out, ",\"counter\":");
    json_add_string(out, path.counter);
    buffer_add_string(out, ",\"value\":");
    if (sample_has_value(sample))
        number_add_exact(out, sample->value);
    else
        buffer_add_string(out, "null");
    if (instance && instance->labels.size > 0) {
        buffer_add_string(out, ",\"labels\":");
        query_add_value(out, (struct value){VALUE_LABELS, .text = instance->labels});
    }
    if (page->options.has_raw)
        add_raw(out, sample);
    buffer_add_string(out, "}\n");
}

static void add_round(void *state, const struct round *round, struct page *page)
{
    struct calendar_text time = calendar_rfc3339(round->time_ns);

    (void)state;
    for (size_t i = 0; i < round->sample_count; i++) {
        if (page_shows(page, &round->samples[i]))
            add_sample(page, time.string, &round->samples[i]);
        page_spill(page);
    }
}

const struct layout json_layout = {0, add_round, NULL};
