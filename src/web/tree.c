#include "web/tree.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/json.h"

#include <stdlib.h>

enum { MAX_PART_BYTES = 16 << 20 };
enum branch { BRANCH_COUNTER, BRANCH_INSTANCE };

/* In pieces of JSON. */
struct tree_object {
    struct buffer head;
    struct buffer counters;
    struct buffer instances;
    size_t instance_count;
    const char *kind; /* NULL until a series tells */
};

void tree_release(struct tree *tree)
{
    for (size_t i = 0; i < tree->object_count; i++) {
        buffer_release(&tree->objects[i].head);
        buffer_release(&tree->objects[i].counters);
        buffer_release(&tree->objects[i].instances);
    }
    free(tree->objects);
    map_release(&tree->known);
    *tree = (struct tree){0};
}

static bool has_owner(const struct instance *instance)
{
    struct text labels = instance ? instance->labels : TEXT_OF("");

    for (struct text key, value; instance_next_label(&labels, &key, &value);) {
        if (text_is(key, "owner"))
            return true;
    }
    return false;
}

/* NULL if the series does not tell. Of all this, a file keeps only names and labels. */
static const char *kind_of(const struct series *series)
{
    const struct schema *schema = series->schema;
    static const struct {
        const char *pattern;
        const char *kind;
    } kinds[] = {
        {"Tacho", "health"},     {"Tacho Source", "health"}, {"Tacho Output", "health"},
        {".NET CLR*", "system"}, {".NET Data*", "system"},   {".NET Memory Cache*", "system"},
        {".NET *", "dotnet"},    {"TCP Peer", "events"},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_matches(text_from(schema->name), text_from(kinds[i].pattern)))
            return kinds[i].kind;
    }
    if (schema->awaits_events)
        return "events";
    return schema->is_guest || has_owner(series->instance) ? "application" : NULL;
}

static void add_name_and_help(struct buffer *json, const char *name, const char *help)
{
    buffer_add_string(json, "{\"name\":");
    json_add_string(json, text_from(name));
    buffer_add_string(json, ",\"help\":");
    json_add_string(json, text_from(help));
}

/* Whether the key is new, and now known. */
static bool learn(struct tree *tree, uint64_t key, size_t position)
{
    if (map_get(&tree->known, key, NULL))
        return false;
    tree->has_failed |=
        tree->known.count == TREE_MAX_NAMES || !map_put(&tree->known, key, (uint32_t)position);
    return !tree->has_failed;
}

static struct tree_object *object_for(struct tree *tree, uint64_t key, const struct schema *schema)
{
    const struct buffer empty = {.limit = MAX_PART_BYTES};
    uint32_t position;

    if (map_get(&tree->known, key, &position))
        return &tree->objects[position];
    if (tree->object_count == TREE_MAX_OBJECTS ||
        !ARRAY_RESERVE(tree->objects, tree->object_capacity, tree->object_count + 1) ||
        !learn(tree, key, tree->object_count))
        return NULL;

    struct tree_object *object = &tree->objects[tree->object_count++];
    *object = (struct tree_object){empty, empty, empty};
    add_name_and_help(&object->head, schema->name, schema->help);
    buffer_add_format(&object->head, ",\"has_instances\":%s",
                      schema->has_instances ? "true" : "false");
    return object;
}

static void add_counter(struct buffer *json, const struct counter_def *counter)
{
    if (json->size > 0)
        buffer_add_byte(json, ',');
    add_name_and_help(json, counter->name, counter->help);
    buffer_add_string(json, ",\"unit\":");
    json_add_string(json, text_from(schema_unit_name(counter)));
    buffer_add_byte(json, '}');
}

static void add_instance(struct tree_object *object, struct text name)
{
    if (++object->instance_count > TREE_MAX_INSTANCES)
        return;
    if (object->instance_count > 1)
        buffer_add_byte(&object->instances, ',');
    json_add_string(&object->instances, name);
}

static bool is_new(struct tree *tree, uint64_t object_key, enum branch branch, struct text name)
{
    return learn(tree, hash_pair(hash_pair(object_key, branch), hash_text_lower(name)), 0);
}

bool tree_add(void *context, const struct series *series)
{
    struct tree *tree = context;
    const struct path path = series_path(series);
    uint64_t key = hash_text_lower(path.object);
    struct tree_object *object = object_for(tree, key, series->schema);

    tree->has_failed |= !object;
    if (object && is_new(tree, key, BRANCH_COUNTER, path.counter))
        add_counter(&object->counters, series->counter);
    if (object && !object->kind)
        object->kind = kind_of(series);
    if (object && series->instance && is_new(tree, key, BRANCH_INSTANCE, path.instance))
        add_instance(object, path.instance);
    return !tree->has_failed;
}

static void add_part(struct buffer *json, const char *before, const struct buffer *part)
{
    buffer_add_string(json, before);
    buffer_add(json, buffer_text(part));
    json->failed |= part->failed;
}

void tree_write(const struct tree *tree, struct buffer *json)
{
    buffer_add_string(json, "{\"objects\":[");
    for (size_t i = 0; i < tree->object_count; i++) {
        const struct tree_object *object = &tree->objects[i];
        size_t count = object->instance_count;

        add_part(json, i > 0 ? "," : "", &object->head);
        buffer_add_format(json, ",\"kind\":\"%s\"", object->kind ? object->kind : "system");
        add_part(json, ",\"counters\":[", &object->counters);
        add_part(json, "],\"instances\":[", &object->instances);
        buffer_add_format(json, "],\"more_instances\":%zu}",
                          count > TREE_MAX_INSTANCES ? count - TREE_MAX_INSTANCES : 0);
    }
    buffer_add_string(json, "]}");
    json->failed |= tree->has_failed;
}
