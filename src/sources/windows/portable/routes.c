#include "sources/windows/portable/routes.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/match.h"
#include "sources/windows/portable/names.h"

#include <stdlib.h>

/* What the paths with one object's pattern have in common. */
struct demand {
    struct path path;
    uint32_t intervals;
};

void routes_release(struct routes *routes)
{
    for (size_t i = 0; i < routes->count; i++) {
        free(routes->all[i].name);
        free(routes->all[i].indexes);
        free(routes->all[i].damage);
    }
    free(routes->all);
    map_release(&routes->by_name);
    *routes = (struct routes){0};
}

struct route *routes_find(const struct routes *routes, struct text name)
{
    uint32_t position;

    return map_get(&routes->by_name, hash_text_lower(name), &position) ? &routes->all[position]
                                                                       : NULL;
}

static struct route *add_route(struct routes *routes, struct text name)
{
    routes->is_full = routes->count == ROUTES_MAX;
    if (routes->is_full || !ARRAY_RESERVE(routes->all, routes->capacity, routes->count + 1))
        return NULL;

    char *copy = text_duplicate(name);
    if (!copy || !map_put(&routes->by_name, hash_text_lower(name), (uint32_t)routes->count)) {
        free(copy);
        return NULL;
    }
    routes->all[routes->count] =
        (struct route){.name = copy, .answerer = NO_PROVIDER, .provider = NO_PROVIDER};
    return &routes->all[routes->count++];
}

static void add_index(struct route *route, uint32_t index)
{
    for (size_t i = 0; i < route->index_count; i++) {
        if (route->indexes[i] == index)
            return;
    }
    if (index != 0 && ARRAY_RESERVE(route->indexes, route->index_capacity, route->index_count + 1))
        route->indexes[route->index_count++] = index;
}

static struct route *want(struct routes *routes, struct text name, uint32_t index,
                          uint32_t intervals)
{
    struct route *route = routes_find(routes, name);

    if (!route && !(route = add_route(routes, name)))
        return NULL;
    add_index(route, index);
    route->intervals |= intervals;
    return route;
}

struct route *routes_add_listed(struct routes *routes, struct text name, uint32_t index)
{
    return want(routes, name, index, routes->listing_intervals);
}

static void want_named(struct routes *routes, struct text name, uint32_t index, uint32_t intervals)
{
    struct route *route = want(routes, name, index, intervals);

    if (route)
        route->is_named = true;
}

uint32_t route_index(const struct route *route)
{
    return route->found_index || route->index_count == 0 ? route->found_index : route->indexes[0];
}

static bool names_every_object(struct text pattern)
{
    return text_matches((struct text){0}, pattern);
}

static void plan_index(struct routes *routes, struct demand demand, uint32_t index,
                       const struct perf_names *names, const struct schema *const *builtin)
{
    const char *name = perf_names_name(names, index);

    for (size_t i = 0; !name && builtin[i]; i++) {
        if (builtin[i]->alias.index == index)
            name = builtin[i]->name;
    }
    want_named(routes, name ? text_from(name) : demand.path.object, index, demand.intervals);
}

static void plan_demand(struct routes *routes, struct demand demand, const struct perf_names *names,
                        const struct schema *const *builtin)
{
    struct text pattern = demand.path.object;
    uint64_t number;
    uint32_t index;

    if (text_to_u64(pattern, &number) && number > 0 && number <= UINT32_MAX) {
        plan_index(routes, demand, (uint32_t)number, names, builtin);
        return;
    }
    /* These get no index: without its name in the table, the registry's object would not match. */
    for (size_t i = 0; builtin[i]; i++) {
        if (match_names_object(demand.path, builtin[i]))
            want_named(routes, text_from(builtin[i]->name), 0, demand.intervals);
    }
    /* The table does not say which of its names are objects, so `*` needs a listing. */
    if (names_every_object(pattern)) {
        routes->listing_intervals |= demand.intervals;
        return;
    }
    for (size_t position = 0; perf_names_next_index(names, pattern, &position, &index);)
        want_named(routes, text_from(perf_names_name(names, index)), index, demand.intervals);
    if (text_find(pattern, '*') == pattern.size && !names_are_sound(names))
        want_named(routes, pattern, 0, demand.intervals);
}

void routes_plan(struct routes *routes, const struct selection *selection,
                 const struct perf_names *names, const struct schema *const *builtin)
{
    struct map planned = {0}; /* each pattern takes a pass over the table: these have had it */

    routes->listing_intervals = 0;
    routes->is_full = false;
    for (size_t i = 0; i < routes->count; i++) {
        struct route *route = &routes->all[i];

        route->index_count = route->found_index = route->intervals = route->spared = 0;
        route->is_named = false;
        route->retry_ms = 0;
    }
    for (size_t i = 0; i < selection->rule_count; i++) {
        const struct rule *rule = &selection->rules[i];
        struct demand demand = {rule->path, selection_interval_of(selection, rule)};
        uint64_t key = hash_pair(hash_text_lower(rule->path.object), demand.intervals);

        if (demand.intervals == 0 || map_get(&planned, key, NULL))
            continue;
        map_put(&planned, key, 0);
        plan_demand(routes, demand, names, builtin);
    }
    map_release(&planned);
}
