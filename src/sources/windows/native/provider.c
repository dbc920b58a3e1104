#include "sources/windows/native/provider.h"

#include "base/calendar.h"
#include "formats/perf_schemas.h"
#include "os/clock.h"
#include "sources/windows/native/object.h"

#include <stdlib.h>

const struct schema *const native_schemas[] = {
    &native_processor.schema,
    &native_system.schema,
    &native_memory.schema,
    &native_process.schema,
    &native_logical_disk.schema,
    &native_network_interface.schema,
    NULL,
};

enum { OBJECT_COUNT = COUNT_OF(native_schemas) - 1 };

struct object_state {
    const struct schema *schema; /* with local names; made, like the total, when first needed */
    struct total *total;
    uint64_t last_time;
};

struct native_provider {
    const struct perf_names *names;
    struct perf_schemas schemas;
    struct perf_rows rows;
    struct buffer name;
    struct buffer listing;
    struct object_state objects[OBJECT_COUNT];
};

struct native_provider *native_provider_new(const struct perf_names *names,
                                            struct perf_labeller labeller)
{
    struct native_provider *provider = calloc(1, sizeof *provider);

    if (!provider)
        return NULL;
    provider->names = names;
    provider->rows.labeller = labeller;
    provider->name.limit = 4 * (size_t)FRAME_MAX_NAME;
    return provider;
}

void native_provider_free(struct native_provider *provider)
{
    if (!provider)
        return;
    for (size_t i = 0; i < OBJECT_COUNT; i++)
        total_free(provider->objects[i].total);
    buffer_release(&provider->listing);
    buffer_release(&provider->name);
    perf_rows_release(&provider->rows);
    perf_schemas_release(&provider->schemas);
    free(provider);
}

static void add_local_name(struct alias *alias, const struct perf_names *names)
{
    alias->local_name = perf_names_find(names, PERF_TABLE_LOCAL_NAMES, alias->index);
}

/* So that a path in the machine's language goes on matching when its object falls back. */
static const struct schema *localize(struct native_provider *provider, struct schema draft,
                                     struct error *err)
{
    struct counter_def *counters = calloc(draft.counter_count, sizeof *counters);

    if (!counters) {
        error_no_memory(err);
        return NULL;
    }
    add_local_name(&draft.alias, provider->names);
    for (size_t i = 0; i < draft.counter_count; i++) {
        counters[i] = draft.counters[i];
        add_local_name(&counters[i].alias, provider->names);
    }
    draft.counters = counters;

    const struct schema *schema = perf_schemas_intern(&provider->schemas, &draft, err);
    free(counters);
    return schema;
}

static bool read_object(struct native_provider *provider, size_t position, struct reading *reading,
                        struct error *err)
{
    /* The schema is its object's first member. */
    const struct native_object *object = (const void *)native_schemas[position];
    struct object_state *state = &provider->objects[position];

    if (!state->schema && !(state->schema = localize(provider, object->schema, err)))
        return false;
    if (!state->total && !(state->total = total_new(&object->schema)))
        return error_no_memory(err);

    struct native_read read = {
        .reading = reading,
        .frame = reading_frame(reading, state->schema),
        .total = state->total,
        .last_time = &state->last_time,
        .name = &provider->name,
        .listing = &provider->listing,
        .rows = &provider->rows,
    };
    if (!read.frame)
        return true;
    read.frame->clock = clock_monotonic_ns() / NS_PER_TICK;
    return object->read(&read, err);
}

static bool find_object(const struct route *route, size_t *position)
{
    for (*position = 0; *position < OBJECT_COUNT; ++*position) {
        const struct schema *schema = native_schemas[*position];

        if (text_alike(text_from(route->name), text_from(schema->name)) ||
            route_index(route) == schema->alias.index)
            return true;
    }
    return false;
}

bool native_provider_has(const struct route *route)
{
    size_t position;

    return find_object(route, &position);
}

bool native_provider_read(void *provider, const struct provider_call *call, struct error *err)
{
    for (size_t i = 0; i < call->routes->count; i++) {
        struct route *route = &call->routes->all[i];
        size_t position;

        if (!route->is_asked || !find_object(route, &position))
            continue;
        route->answerer = PROVIDER_NATIVE;
        if (!read_object(provider, position, call->reading, err))
            reading_problem(call->reading, err, "%s", route->name);
    }
    return true;
}
