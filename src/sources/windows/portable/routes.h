/* The Windows objects that a selection names, each with the provider that serves it. A zeroed
 * struct has none. */
#pragma once
#include "base/map.h"
#include "formats/perf_names.h"
#include "sources/source.h"

enum { ROUTES_MAX = 8192 }; /* further objects are not read */

#define NO_PROVIDER PROVIDER_AUTO

struct route {
    char *name;        /* in English, where the name table has that */
    uint32_t *indexes; /* those of that name in the table; a counter's may be among them */
    size_t index_count;
    size_t index_capacity;
    uint32_t found_index;   /* the one that turned out to be the object's, or 0 */
    uint32_t intervals;     /* at which it is wanted; none once no path names it */
    uint32_t spared;        /* intervals taken from those, as it had nothing that they want */
    uint64_t spared_ms;     /* when */
    bool is_named;          /* by more than a bare `*` */
    struct problem *damage; /* while the registry's last answer for it was damaged; else NULL */

    /* During a read. */
    bool is_asked;          /* of the provider that is being read */
    bool has_frame;         /* from the registry */
    enum provider answerer; /* which gave it, or NO_PROVIDER so far */

    /* See fallback.h. */
    enum provider provider;
    uint8_t misses;
    uint8_t relapses;
    uint64_t chosen_ms;
    uint64_t retry_ms;
    uint64_t pause_ms;
};

struct routes {
    struct route *all; /* a route keeps its position for good */
    size_t count;
    uint32_t listing_intervals; /* of the paths whose object is a bare `*` */
    bool is_full;               /* an object was left out for the limit */

    /* Private. */
    size_t capacity;
    struct map by_name;
};

void routes_release(struct routes *routes);

/* Finds the objects that the paths name in either language or by index: in the name table, and
 * among the `builtin` schemas (ended by NULL). When the table is broken, a name without wildcards
 * is taken on trust. Routes that exist keep their provider. */
void routes_plan(struct routes *routes, const struct selection *selection,
                 const struct perf_names *names, const struct schema *const *builtin);

/* Adds an object that a provider has listed, for the paths that name every object. The index may
 * be 0. NULL past the limit. Like planning, it may move the routes. */
struct route *routes_add_listed(struct routes *routes, struct text name, uint32_t index);
/* NULL if there is none. */
struct route *routes_find(const struct routes *routes, struct text name);
/* The index that names it best, or 0. */
uint32_t route_index(const struct route *route);
