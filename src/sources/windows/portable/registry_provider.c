#include "sources/windows/portable/registry_provider.h"

#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_QUERY_BYTES = 16383 }; /* the longest name that a registry value can have */

void registry_provider_release(struct registry_provider *provider)
{
    buffer_release(&provider->query);
    map_release(&provider->by_index);
    map_release(&provider->framed);
}

static void index_routes(struct registry_provider *provider, const struct routes *routes)
{
    map_clear(&provider->by_index);
    for (size_t position = 0; position < routes->count; position++) {
        const struct route *route = &routes->all[position];

        for (size_t i = 0; i < route->index_count; i++)
            map_put(&provider->by_index, route->indexes[i], (uint32_t)position);
    }
}

static void index_frames(struct registry_provider *provider, const struct reading *reading)
{
    const struct frame *frame;

    map_clear(&provider->framed);
    for (size_t position = 0; (frame = reading_next_frame(reading, &position));)
        map_put(&provider->framed, frame->schema->alias.index, 0);
}

static struct route *add_listed(struct registry_provider *provider, struct routes *routes,
                                uint32_t index)
{
    const char *name = perf_names_name(provider->names, index);
    struct buffer *number = &provider->query;

    buffer_truncate(number, 0);
    number_add_u64(number, index);
    return routes_add_listed(routes, name ? text_from(name) : buffer_text(number), index);
}

static void forget_damage(struct route *route)
{
    free(route->damage);
    route->damage = NULL;
}

/* A DLL often gives all its objects when one is asked for. The decoder has read those too, so they
 * count as answered: a lesser provider must not give them again. */
static void note_object(struct registry_provider *provider, const struct provider_call *call,
                        uint32_t index, bool is_listing)
{
    struct route *route = NULL;
    uint32_t position;

    if (is_listing)
        route = add_listed(provider, call->routes, index);
    else if (map_get(&provider->by_index, index, &position))
        route = &call->routes->all[position];
    if (!route)
        return;

    /* Two objects can share a name. Then neither speaks for the route. */
    bool is_second = route->answerer == PROVIDER_REGISTRY && route->found_index != index;
    route->found_index = is_second ? 0 : index;
    route->answerer = PROVIDER_REGISTRY;
    forget_damage(route);
    route->has_frame |= map_get(&provider->framed, index, NULL);
}

/* The decoder reports it now. Between tries it must be repeated, or it would seem to be over. */
static void note_damage(struct registry_provider *provider, struct routes *routes, uint32_t index,
                        const struct error *cause)
{
    uint32_t position;

    if (!map_get(&provider->by_index, index, &position))
        return;

    struct route *route = &routes->all[position];
    if (!route->damage && !(route->damage = malloc(sizeof *route->damage)))
        return;
    snprintf(route->damage->subject, sizeof route->damage->subject, "%s",
             perf_names_subject(provider->names, index).string);
    error_format(&route->damage->cause, "damaged: %s", cause->message);
}

static bool read_block(struct registry_provider *provider, const struct provider_call *call,
                       const char *query, bool is_listing, struct error *err)
{
    struct bytes bytes;
    struct perf_block block;
    struct perf_object object;
    struct error damage;
    enum perf_step step;

    if (!registry_query(provider->registry, query, &bytes, err) ||
        !perf_block_open(&block, bytes, err))
        return false;
    perf_decoder_read(provider->decoder, &block, call->reading);
    index_routes(provider, call->routes);
    index_frames(provider, call->reading);
    while ((step = perf_block_next(&block, &object, &damage)) != PERF_STEP_END) {
        if (step == PERF_STEP_OBJECT)
            note_object(provider, call, object.name_index, is_listing);
        else
            note_damage(provider, call->routes, object.name_index, &damage);
    }
    return true;
}

static void add_index(struct buffer *query, uint32_t index)
{
    if (query->size > 0)
        buffer_add_byte(query, ' ');
    number_add_u64(query, index);
}

/* Once the object has come, its namesakes are left out: an index that is no object's may make
 * Windows call every DLL. They are tried again when it fails to come. */
static void add_route(struct buffer *query, const struct route *route)
{
    if (route->found_index != 0 && route->provider == PROVIDER_REGISTRY && route->misses == 0) {
        add_index(query, route->found_index);
        return;
    }
    for (size_t i = 0; i < route->index_count; i++)
        add_index(query, route->indexes[i]);
}

/* Makes a query of as many routes as fit, from *position on. */
static void make_query(struct buffer *query, const struct routes *routes, size_t *position)
{
    buffer_truncate(query, 0);
    for (; *position < routes->count; ++*position) {
        const struct route *route = &routes->all[*position];
        size_t size = query->size;

        if (route->is_asked && route->answerer == NO_PROVIDER)
            add_route(query, route);
        if (query->failed) {
            buffer_truncate(query, size);
            if (size > 0)
                return;
        }
    }
}

/* An object that came and has no frame is named by the paths that are due, but none of its counters
 * is. Its DLL need not run for their sake for a while. */
static void spare_unwanted(const struct provider_call *call)
{
    for (size_t i = 0; i < call->routes->count; i++) {
        struct route *route = &call->routes->all[i];
        uint32_t due = route->intervals & reading_question(call->reading).due;

        if (due && route->answerer == PROVIDER_REGISTRY && !route->has_frame) {
            route->intervals &= ~due;
            route->spared |= due;
            route->spared_ms = call->now_ms;
        }
        route->has_frame = false;
    }
}

bool registry_provider_read(void *context, const struct provider_call *call, struct error *err)
{
    struct registry_provider *provider = context;
    struct buffer *query = &provider->query;

    query->limit = MAX_QUERY_BYTES;
    for (size_t i = 0; i < call->routes->count; i++) {
        if (call->routes->all[i].is_asked)
            forget_damage(&call->routes->all[i]);
    }
    /* "Costly" can take minutes, so its objects are read only when a path names them. */
    if (call->wants_listing && !read_block(provider, call, "Global", true, err))
        return false;
    for (size_t position = 0; position < call->routes->count;) {
        make_query(query, call->routes, &position);
        if (query->size > 0 && !read_block(provider, call, buffer_string(query), false, err))
            return false;
    }
    spare_unwanted(call);
    return true;
}
