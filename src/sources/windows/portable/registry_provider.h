/* The provider that reads HKEY_PERFORMANCE_DATA. It asks for just the indexes of the routes, since
 * Windows runs the DLL behind every object that is asked for. */
#pragma once
#include "formats/perf_decoder.h"
#include "sources/registry.h"
#include "sources/windows/portable/fallback.h"

/* Start one with its first three fields, which it borrows. */
struct registry_provider {
    struct registry *registry;
    const struct perf_names *names;
    struct perf_decoder *decoder;

    /* Private. */
    struct buffer query;
    struct map by_index; /* to a route's position */
    struct map framed;   /* the indexes of the reading's frames */
};

void registry_provider_release(struct registry_provider *provider);

/* A provider_slot's `read`. */
bool registry_provider_read(void *provider, const struct provider_call *call, struct error *err);
