#include "sources/windows/pdh/provider.h"

#include "base/array.h"
#include "sources/windows/native/provider.h"
#include "sources/windows/pdh/object.h"
#include "sources/windows/portable/names.h"

#include <stdlib.h>

enum { MAX_LISTING_BYTES = 4 << 20 };

struct pdh_provider {
    struct pdh_context context;
    struct pdh_object **objects; /* by their routes' positions; NULL where there is none */
    size_t capacity;
    bool is_alone;
    bool is_stale;       /* PDH's own list of objects is */
    uint64_t refresh_ms; /* from when a missing object may make it so */
};

struct pdh_provider *pdh_provider_new(const struct perf_names *names, struct perf_labeller labeller,
                                      bool is_alone)
{
    struct pdh_provider *provider = calloc(1, sizeof *provider);

    if (provider)
        *provider = (struct pdh_provider){{.names = names, .rows.labeller = labeller},
                                          .is_alone = is_alone};
    return provider;
}

void pdh_provider_forget(struct pdh_provider *provider)
{
    for (size_t i = 0; i < provider->capacity; i++) {
        pdh_object_close(&provider->context, provider->objects[i]);
        provider->objects[i] = NULL;
    }
    provider->is_stale = provider->context.pdh != NULL;
}

void pdh_provider_free(struct pdh_provider *provider)
{
    if (!provider)
        return;
    pdh_provider_forget(provider);
    pdh_close(provider->context.pdh);
    columns_release(&provider->context.columns);
    perf_rows_release(&provider->context.rows);
    perf_schemas_release(&provider->context.schemas);
    free(provider->objects);
    free(provider);
}

static void add_listed(const struct perf_names *names, struct routes *routes, struct text listing)
{
    struct text local_name;

    while (text_next_part(&listing, '\0', &local_name)) {
        uint32_t index = names_find_local(names, local_name.data, 0);
        struct route *route = routes_add_listed(
            routes, index ? text_from(perf_names_name(names, index)) : local_name, index);

        if (route && route->answerer == NO_PROVIDER && route->provider == NO_PROVIDER)
            route->is_asked = true;
    }
}

static bool list_objects(struct pdh_provider *provider, const struct provider_call *call,
                         struct error *err)
{
    struct buffer listing = {.limit = MAX_LISTING_BYTES};
    bool is_listed = pdh_list_objects(provider->context.pdh, &listing, err);

    if (call->wants_listing && !listing.failed)
        add_listed(provider->context.names, call->routes, buffer_text(&listing));
    buffer_release(&listing);
    provider->is_stale = false;
    provider->refresh_ms = call->now_ms + FALLBACK_LISTING_PAUSE_MS;
    return is_listed;
}

/* PDH says the same of an object whose provider has died as of one with no instances just now. The
 * core objects always have data, so they alone are then given up. */
static bool read_route(struct pdh_provider *provider, const struct provider_call *call,
                       size_t position)
{
    struct pdh_object **object = &provider->objects[position];
    const struct route *route = &call->routes->all[position];

    if (!*object && !(*object = pdh_object_open(&provider->context, route))) {
        provider->is_stale |= provider->is_alone && call->now_ms >= provider->refresh_ms;
        return false;
    }
    return pdh_object_read(&provider->context, *object, call->reading) ||
           !native_provider_has(route);
}

bool pdh_provider_read(void *context, const struct provider_call *call, struct error *err)
{
    struct pdh_provider *provider = context;

    if (!provider->context.pdh) {
        if (!(provider->context.pdh = pdh_open(err)))
            return false;
        provider->refresh_ms = call->now_ms + FALLBACK_LISTING_PAUSE_MS;
    }
    if ((call->wants_listing || provider->is_stale) && !list_objects(provider, call, err))
        return false;
    if (!array_reserve(&provider->objects, &provider->capacity, call->routes->count,
                       sizeof(struct pdh_object *)))
        return error_no_memory(err);
    for (size_t i = 0; i < call->routes->count; i++) {
        if (call->routes->all[i].is_asked && read_route(provider, call, i))
            call->routes->all[i].answerer = PROVIDER_PDH;
    }
    return true;
}
