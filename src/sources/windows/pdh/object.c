#include "sources/windows/pdh/object.h"

#include "sources/windows/portable/names.h"

#include <stdlib.h>

enum { MAX_NAMES_BYTES = 1 << 20, MAX_HELP_BYTES = 16 << 10 };

struct slot {
    struct pdh_counter *counter; /* NULL until it is first wanted */
    bool is_clue;
};

struct pdh_object {
    const struct schema *schema;
    struct pdh_query *query;
    struct slot slots[];
};

static struct pdh_counter *add_path(struct pdh *pdh, struct pdh_query *query, struct path path,
                                    bool is_english)
{
    struct buffer text = {.limit = PATH_MAX_SIZE};

    path_add(&text, path, '?');

    struct pdh_counter *counter =
        text.failed ? NULL : pdh_add(pdh, query, buffer_text(&text), is_english);
    buffer_release(&text);
    return counter;
}

/* By its English path, or by the local one where the name table has no English for it. */
static struct pdh_counter *add_counter(struct pdh *pdh, struct pdh_query *query,
                                       const struct schema *schema, const struct counter_def *def)
{
    struct path path = {.object = text_from(schema->name),
                        .instance = text_from(schema->has_instances ? "*" : ""),
                        .counter = text_from(def->name)};
    struct pdh_counter *counter = add_path(pdh, query, path, true);

    if (schema->alias.local_name)
        path.object = text_from(schema->alias.local_name);
    if (def->alias.local_name)
        path.counter = text_from(def->alias.local_name);
    return counter ? counter : add_path(pdh, query, path, false);
}

/* PDH tells a counter's type only once it is in a query. The help is the caller's to free. */
static bool describe_counter(struct pdh_context *context, struct pdh_query *query,
                             const struct schema *draft, const char *local_name,
                             struct counter_def *def)
{
    uint32_t index = names_find_local(context->names, local_name, draft->alias.index);
    struct buffer help = {.limit = MAX_HELP_BYTES};

    *def = (struct counter_def){.name = index ? perf_names_name(context->names, index) : local_name,
                                .alias = {local_name, index}};

    struct pdh_counter *counter = add_counter(context->pdh, query, draft, def);
    bool is_shown =
        counter && pdh_describe(context->pdh, counter, def, &help) && counter_type_find(def->type);
    const char *english_help = names_help(context->names, index);
    if (is_shown)
        def->help = text_duplicate(english_help ? text_from(english_help) : buffer_text(&help));
    buffer_release(&help);
    return is_shown;
}

static const struct schema *describe(struct pdh_context *context, struct schema draft,
                                     struct text local_names)
{
    struct pdh_query *query = pdh_query_open(context->pdh);
    const struct schema *schema = NULL;
    struct error err;
    struct text name;
    size_t count = 0;

    for (struct text rest = local_names; text_next_part(&rest, '\0', &name);)
        count++;

    struct counter_def *counters = calloc(count + 1, sizeof *counters);
    draft.counters = counters;
    while (query && counters && text_next_part(&local_names, '\0', &name))
        draft.counter_count +=
            describe_counter(context, query, &draft, name.data, &counters[draft.counter_count]);
    if (draft.counter_count > 0)
        schema = perf_schemas_intern(&context->schemas, &draft, &err);
    for (size_t i = 0; counters && i < draft.counter_count; i++)
        free((void *)counters[i].help);
    free(counters);
    pdh_query_close(context->pdh, query);
    return schema;
}

static const struct schema *describe_at(struct pdh_context *context, const char *name,
                                        uint32_t index)
{
    const char *local_name = perf_names_find(context->names, PERF_TABLE_LOCAL_NAMES, index);
    struct schema draft = {
        .name = name, .help = names_help(context->names, index), .alias = {local_name, index}};
    struct buffer counters = {.limit = MAX_NAMES_BYTES};
    const struct schema *schema = NULL;

    if (pdh_list_counters(context->pdh, local_name ? local_name : name, &counters,
                          &draft.has_instances) &&
        !counters.failed)
        schema = describe(context, draft, buffer_text(&counters));
    buffer_release(&counters);
    return schema;
}

struct pdh_object *pdh_object_open(struct pdh_context *context, const struct route *route)
{
    const struct schema *schema = describe_at(context, route->name, route_index(route));
    size_t counter;

    /* One English name can have several translations. */
    for (size_t i = 1; !schema && i < route->index_count; i++)
        schema = describe_at(context, route->name, route->indexes[i]);
    if (!schema)
        return NULL;

    struct pdh_object *object =
        calloc(1, sizeof *object + schema->counter_count * sizeof(struct slot));
    if (!object || !(object->query = pdh_query_open(context->pdh))) {
        free(object);
        return NULL;
    }
    object->schema = schema;
    for (enum perf_clue clue = 0; schema->has_instances && clue < PERF_CLUE_COUNT; clue++) {
        if (perf_rows_find_clue(schema, clue, &counter))
            object->slots[counter].is_clue = true;
    }
    return object;
}

void pdh_object_close(struct pdh_context *context, struct pdh_object *object)
{
    if (object)
        pdh_query_close(context->pdh, object->query);
    free(object);
}

static bool is_needed(const struct pdh_object *object, struct reading *reading,
                      const struct frame *frame, size_t counter)
{
    return object->slots[counter].is_clue || reading_wants(reading, frame, counter);
}

bool pdh_object_read(struct pdh_context *context, struct pdh_object *object,
                     struct reading *reading)
{
    const struct schema *schema = object->schema;
    struct frame *frame = reading_frame(reading, schema);

    if (!frame)
        return true;
    for (size_t i = 0; i < schema->counter_count; i++) {
        if (!object->slots[i].counter && is_needed(object, reading, frame, i))
            object->slots[i].counter =
                add_counter(context->pdh, object->query, schema, &schema->counters[i]);
    }
    if (!pdh_collect(context->pdh, object->query))
        return false;

    columns_reset(&context->columns, schema->counter_count);
    for (size_t i = 0; i < schema->counter_count; i++) {
        struct pdh_counter *counter = object->slots[i].counter;

        if (!counter || !is_needed(object, reading, frame, i))
            continue;
        if (schema->has_instances) {
            columns_begin(&context->columns, i);
            pdh_add_cells(context->pdh, counter, &context->columns);
        } else {
            frame_set_cell(frame, 0, i, pdh_cell(context->pdh, counter));
        }
    }
    if (schema->has_instances)
        columns_fill(&context->columns, &context->rows, frame);
    return true;
}
