#include "model/dimensions.h"

const char *dimensions_prefix(struct text label)
{
    bool is_taken = text_is(label, "object") || text_is(label, "instance") ||
                    text_matches(label, TEXT_OF("_MS.*"));

    return is_taken ? "label_" : "";
}

static void add_label(struct buffer *labels, struct text key, struct text value)
{
    buffer_add(labels, key);
    buffer_add_byte(labels, '\0');
    buffer_add(labels, value);
    buffer_add_byte(labels, '\0');
}

void dimensions_add(struct buffer *labels, const struct series *series)
{
    add_label(labels, TEXT_OF("object"), text_from(series->schema->name));
    if (!series->instance)
        return;

    struct text rest = series->instance->labels;
    add_label(labels, TEXT_OF("instance"), series->instance->name);
    for (struct text key, value; instance_next_label(&rest, &key, &value);) {
        buffer_add_string(labels, dimensions_prefix(key));
        add_label(labels, key, value);
    }
}
