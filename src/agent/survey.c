#include "agent/survey.h"

#include "base/array.h"
#include "base/nearest.h"
#include "model/match.h"

#include <stdlib.h>

void survey_add_schema(struct survey *survey, const struct schema *schema)
{
    if (array_reserve(&survey->schemas, &survey->schema_capacity, survey->schema_count + 1,
                      sizeof(struct schema *)))
        survey->schemas[survey->schema_count++] = schema;
}

void survey_add_reading(struct survey *survey, const struct reading *reading)
{
    const struct schema *schema;

    for (size_t position = 0; (schema = reading_next_schema(reading, &position));)
        survey_add_schema(survey, schema);
}

void survey_release(struct survey *survey)
{
    free(survey->schemas);
}

static bool has_counter(const struct schema *schema, struct path path)
{
    for (size_t i = 0; i < schema->counter_count; i++) {
        if (match_names_counter(path, &schema->counters[i]))
            return true;
    }
    return false;
}

bool survey_awaits(const struct survey *survey, struct path path)
{
    for (size_t i = 0; survey->is_live && i < survey->schema_count; i++) {
        const struct schema *schema = survey->schemas[i];

        if (schema->awaits_events && match_names_object(path, schema) && has_counter(schema, path))
            return true;
    }
    return false;
}

static bool mend_counter(const struct schema *schema, struct path *path)
{
    struct nearest nearest = {.typed = path->counter};

    for (size_t i = 0; i < schema->counter_count; i++)
        nearest_offer(&nearest, text_from(schema->counters[i].name));
    if (nearest.name.size > 0)
        path->counter = nearest.name;
    return nearest.name.size > 0;
}

/* Of the objects that the path names, one that has its counter; else the nearest by name. */
static const struct schema *find_object(const struct survey *survey, struct path path)
{
    struct nearest nearest = {.typed = path.object};
    const struct schema *named = NULL;
    const struct schema *near = NULL;

    for (size_t i = 0; i < survey->schema_count; i++) {
        const struct schema *schema = survey->schemas[i];

        if (match_names_object(path, schema) && (!named || has_counter(schema, path)))
            named = schema;
        if (nearest_offer(&nearest, text_from(schema->name)))
            near = schema;
    }
    return named ? named : near;
}

static const struct schema *find_owner_of_counter(const struct survey *survey, struct path path)
{
    for (size_t i = 0; i < survey->schema_count; i++) {
        if (has_counter(survey->schemas[i], path))
            return survey->schemas[i];
    }
    return NULL;
}

struct instance_search {
    struct path path;
    const struct schema *schema;
    struct nearest nearest;
    bool exists;
};

static void consider_instance(void *context, const struct instance *instance)
{
    struct instance_search *search = context;

    search->exists |= match_names_instance(search->path, search->schema, instance->name);
    nearest_offer(&search->nearest, instance->name);
}

static void mend_instance(const struct survey *survey, const struct schema *schema,
                          struct path *path)
{
    struct instance_search search = {*path, schema, {.typed = path->instance}};

    if (path_selects_all_instances(*path))
        return;
    tracker_visit_instances(survey->tracker, schema, consider_instance, &search);
    if (!schema->has_instances)
        path->instance = (struct text){0};
    else if (!search.exists && search.nearest.name.size > 0)
        path->instance = search.nearest.name;
}

static bool find_hint(const struct survey *survey, struct path typed, struct path *hint)
{
    const struct schema *schema = find_object(survey, typed);

    *hint = typed;
    if (!schema)
        return false;
    if (!has_counter(schema, typed)) {
        const struct schema *owner = find_owner_of_counter(survey, typed);

        if (!mend_counter(schema, hint) && !(schema = owner))
            return false;
    }
    if (!match_names_object(typed, schema))
        hint->object = text_from(schema->name);
    mend_instance(survey, schema, hint);
    return !text_equal(hint->object, typed.object) || !text_equal(hint->counter, typed.counter) ||
           !text_equal(hint->instance, typed.instance);
}

void survey_add_hint(const struct survey *survey, struct path path, size_t *tries,
                     struct buffer *message)
{
    struct path hint;

    if (++*tries > SURVEY_MAX_HINTS || !find_hint(survey, path, &hint))
        return;
    buffer_add_string(message, "; did you mean ");
    path_add(message, hint, '*');
    buffer_add_byte(message, '?');
}

static bool may_be_excluded(const struct survey *survey, struct path path)
{
    const struct schema *schema = find_object(survey, path);

    for (size_t i = 0; schema && i < survey->selection->rule_count; i++) {
        const struct rule *rule = &survey->selection->rules[i];

        if (rule->interval_ms == 0 && match_names_object(rule->path, schema))
            return match_names_object(path, schema) && has_counter(schema, path);
    }
    return false;
}

void survey_add_miss(const struct survey *survey, struct path path, size_t *tries,
                     struct buffer *message)
{
    path_add(message, path, '*');
    buffer_add_string(message, " matches nothing");
    if (*tries < SURVEY_MAX_HINTS && may_be_excluded(survey, path))
        buffer_add_string(message, " that is not excluded");
    survey_add_hint(survey, path, tries, message);
}
