#include "sinks/metrics/labels.h"

/* For a name, "label" before it, and as many underscores as there are labels. */
enum { MAX_NAME_BYTES = WORDS_MAX_BYTES + 8 + LABELS_MAX };

static const struct {
    const char *name;
    const char *ends; /* the instance's name is cut at any of these */
} instance_labels[] = {
    [LABELS_NAME] = {"name", ""},     [LABELS_CORE] = {"core", ""},
    [LABELS_VOLUME] = {"volume", ""}, [LABELS_DISK] = {"disk", " "},
    [LABELS_NIC] = {"nic", ""},       [LABELS_PROCESS] = {"process", "#:"},
};

static void insert(struct labels *labels, struct text name, struct text value)
{
    size_t at = labels->count;

    if (value.size == 0)
        return;
    for (; at > 0 && text_compare(name, labels->items[at - 1].name) < 0; at--)
        labels->items[at] = labels->items[at - 1];
    labels->items[at] = (struct metric_label){name, value};
    labels->count++;
}

static bool is_taken(const struct labels *labels, struct text name)
{
    /* Prometheus gives every target the first two. The third is kept free even where it is not
     * used, so that a label has one name in every output. */
    bool is_found = text_is(name, "instance") || text_is(name, "job") || text_is(name, "host") ||
                    text_is(name, "le");

    for (size_t i = 0; i < labels->count; i++)
        is_found |= text_equal(labels->items[i].name, name);
    return is_found;
}

static void insert_own(struct labels *labels, struct text key, struct text value)
{
    struct buffer *names = &labels->names;
    size_t start = names->size;

    buffer_add_string(names, "label");
    words_add_plain(names, key);

    /* It needs the word in front only if it does not start with a letter. */
    struct text rest = text_skip(buffer_text(names), start);
    if (text_strip_prefix(&rest, "label_") && rest.data[0] >= 'a')
        start = names->size - rest.size;
    while (is_taken(labels, text_skip(buffer_text(names), start)))
        buffer_add_byte(names, '_');
    insert(labels, text_skip(buffer_text(names), start), value);
}

static void insert_instance(struct labels *labels, const struct instance *instance,
                            enum labelling labelling)
{
    struct text name = instance->name;
    struct text rest = instance->labels;

    for (const char *end = instance_labels[labelling].ends; *end; end++)
        name = text_head(name, text_find(name, *end));
    insert(labels, text_from(instance_labels[labelling].name), name);

    for (struct text key, value;
         labels->count < LABELS_MAX && instance_next_label(&rest, &key, &value);) {
        if (labelling == LABELS_NAME)
            insert_own(labels, key, value);
        else if (labelling == LABELS_PROCESS && text_is(key, "pid"))
            insert(labels, TEXT_OF("process_id"), value);
    }
    labels->is_cut = labelling == LABELS_NAME && rest.size > 0;
}

bool labels_make(struct labels *labels, const struct series *series, const struct recipe *recipe,
                 bool with_host)
{
    /* With all its room taken at once, the buffer never moves under the names in it. */
    labels->names.limit = (size_t)LABELS_MAX * MAX_NAME_BYTES;
    buffer_truncate(&labels->names, 0);
    if (!buffer_reserve(&labels->names, labels->names.limit))
        return false;

    labels->count = 0;
    labels->is_cut = false;
    if (with_host)
        insert(labels, TEXT_OF("host"), text_from(series->host));
    if (recipe->label_name)
        insert(labels, text_from(recipe->label_name), text_from(recipe->label_value));
    if (series->instance && recipe->labelling != LABELS_NONE)
        insert_instance(labels, series->instance, recipe->labelling);
    return true;
}

void labels_release(struct labels *labels)
{
    buffer_release(&labels->names);
}
