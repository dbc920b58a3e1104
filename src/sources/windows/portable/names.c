#include "sources/windows/portable/names.h"

#include "base/nearest.h"

#include <stdlib.h>

enum {
    SYSTEM_INDEX = 2,
    PROCESSOR_INDEX = 238,
    LAST_BUILTIN_INDEX = 1847, /* later ones are given out as providers are installed */
    MAX_HINTED_PATHS = 64,     /* each takes passes over the table */
};

static bool load_table(struct perf_names *names, struct registry *registry, enum perf_table table,
                       struct error *err)
{
    struct buffer pairs = {.limit = PERF_TABLE_MAX_SIZE};
    bool is_whole = registry_read_table(registry, table, &pairs, err) &&
                    perf_names_load(names, table, bytes_from_text(buffer_text(&pairs)), err);

    buffer_release(&pairs);
    return is_whole;
}

bool names_load(struct perf_names *names, struct registry *registry, struct error *err)
{
    /* Counters can be read without these. The local help is large, and only a last resort. */
    load_table(names, registry, PERF_TABLE_LOCAL_NAMES, err);
    load_table(names, registry, PERF_TABLE_HELP, err);
    if (!perf_names_find(names, PERF_TABLE_HELP, PROCESSOR_INDEX + 1))
        load_table(names, registry, PERF_TABLE_LOCAL_HELP, err);
    return load_table(names, registry, PERF_TABLE_NAMES, err);
}

static bool has_english(const struct perf_names *names, uint32_t index, const char *name)
{
    return text_is(text_from(perf_names_find(names, PERF_TABLE_NAMES, index)), name);
}

bool names_are_sound(const struct perf_names *names)
{
    return has_english(names, SYSTEM_INDEX, "System") &&
           has_english(names, PROCESSOR_INDEX, "Processor");
}

/* Windows' own objects share the lowest indexes. An installed provider's counters follow their
 * object. */
uint32_t names_find_local(const struct perf_names *names, const char *local_name,
                          uint32_t object_index)
{
    uint32_t start = object_index > LAST_BUILTIN_INDEX ? object_index + 1 : 0;
    uint32_t best = 0;
    uint32_t index;

    for (size_t at = 0; perf_names_next_index(names, text_from(local_name), &at, &index);) {
        const char *name = perf_names_find(names, PERF_TABLE_LOCAL_NAMES, index);

        if (text_is(text_from(name ? name : perf_names_name(names, index)), local_name) &&
            (best == 0 || index - start < best - start))
            best = index;
    }
    return best;
}

const char *names_help(const struct perf_names *names, uint32_t index)
{
    return index ? perf_names_help(names, index + 1) : NULL;
}

/* The schema has just the counter that was typed, since nothing more is known of the object. */
static void offer_hint(const struct perf_names *names, struct perf_schemas *schemas,
                       struct reading *reading, struct path path)
{
    struct nearest nearest = {.typed = path.object};
    struct counter_def counter = {.type = COUNTER_VALUE};
    struct schema draft = {.has_instances = true, .counters = &counter, .counter_count = 1};
    struct error err;
    uint32_t index;

    for (size_t at = 0; perf_names_next_index(names, TEXT_OF("*"), &at, &index);) {
        if (nearest_offer(&nearest, text_from(perf_names_name(names, index))))
            draft.name = nearest.name.data;
    }

    char *typed = draft.name ? text_duplicate(path.counter) : NULL;
    counter.name = typed;

    const struct schema *schema = typed ? perf_schemas_intern(schemas, &draft, &err) : NULL;
    if (schema)
        reading_wants_object(reading, schema);
    free(typed);
}

void names_offer_hints(const struct perf_names *names, struct perf_schemas *schemas,
                       struct reading *reading)
{
    const struct selection *selection = reading_question(reading).selection;
    size_t tries = 0;

    for (size_t i = 0; i < selection->rule_count && tries < MAX_HINTED_PATHS; i++) {
        const struct rule *rule = &selection->rules[i];
        size_t at = 0;
        uint32_t index;

        if (rule->set || rule->interval_ms == 0)
            continue;
        tries++;
        if (!perf_names_next_index(names, rule->path.object, &at, &index))
            offer_hint(names, schemas, reading, rule->path);
    }
}
