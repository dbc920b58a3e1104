#include "sources/windows/portable/fallback.h"

enum { MAX_RELAPSES = 6 };

static const char *const provider_titles[] = {
    [PROVIDER_REGISTRY] = "the registry",
    [PROVIDER_PDH] = "PDH",
    [PROVIDER_NATIVE] = "native system calls",
};

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

static bool should_ask(const struct route *route, enum provider provider, uint64_t now_ms)
{
    if (route->answerer != NO_PROVIDER)
        return false;
    if (provider < route->provider)
        return now_ms >= route->retry_ms;
    return provider == route->provider || route->misses + 1 >= FALLBACK_PATIENCE;
}

static void ask(struct provider_slot *slot, enum provider provider,
                const struct provider_call *call)
{
    uint32_t due = reading_question(call->reading).due;
    bool is_needed = call->wants_listing;

    for (size_t i = 0; i < call->routes->count; i++) {
        struct route *route = &call->routes->all[i];

        route->is_asked = (route->intervals & due) && should_ask(route, provider, call->now_ms);
        is_needed |= route->is_asked;
    }
    if (is_needed)
        slot->has_failed = !slot->read(slot->context, call, &slot->failure);
}

static void wait_longer(struct route *route, uint64_t now_ms)
{
    if (route->pause_ms < FALLBACK_LONG_PAUSE_MS)
        route->pause_ms = at_most(2 * route->pause_ms, FALLBACK_LONG_PAUSE_MS);
    if (route->pause_ms == 0)
        route->pause_ms = FALLBACK_FIRST_PAUSE_MS;
    route->retry_ms = now_ms + route->pause_ms;
}

/* An object that nothing else gives is looked for again soon, however often it has gone. */
static void relapse(struct route *route, uint64_t now_ms)
{
    if (now_ms - route->chosen_ms > FALLBACK_MAX_PAUSE_MS)
        route->relapses = 0;
    route->pause_ms = FALLBACK_FIRST_PAUSE_MS;
    if (route->answerer != NO_PROVIDER) {
        route->pause_ms = at_most(route->pause_ms << 2 * route->relapses, FALLBACK_MAX_PAUSE_MS);
        route->relapses = (uint8_t)at_most(route->relapses + 1u, MAX_RELAPSES);
    }
    route->retry_ms = now_ms + route->pause_ms;
}

static void settle(struct route *route, uint64_t now_ms)
{
    bool is_worse = route->answerer > route->provider;

    if (is_worse && ++route->misses < FALLBACK_PATIENCE)
        return;
    if (is_worse)
        relapse(route, now_ms);
    else if (now_ms >= route->retry_ms)
        wait_longer(route, now_ms);
    if (route->provider != route->answerer)
        route->chosen_ms = now_ms;
    route->provider = route->answerer;
    route->misses = 0;
}

/* An object can gain counters, or instances where it had none, when its application starts. One
 * that only a bare `*` names is looked at again by the next listing. */
static void recall_spared(struct route *route, uint64_t now_ms)
{
    if (route->is_named && now_ms - route->spared_ms >= FALLBACK_LONG_PAUSE_MS) {
        route->intervals |= route->spared;
        route->spared = 0;
    }
}

static void repeat_damage(const struct route *route, struct reading *reading)
{
    const struct problem *problem;

    if (!route->damage || route->intervals == 0)
        return;
    for (size_t position = 0; (problem = reading_next_problem(reading, &position));) {
        if (text_is(text_from(problem->subject), route->damage->subject))
            return;
    }
    reading_problem(reading, &route->damage->cause, "%s", route->damage->subject);
}

static void report(const struct fallback *fallback, const struct routes *routes,
                   struct reading *reading)
{
    const struct provider_slot *registry = &fallback->slots[PROVIDER_REGISTRY];
    bool is_registry_missed = false;
    struct error cause;

    for (size_t i = 0; i < routes->count; i++) {
        const struct route *route = &routes->all[i];

        if (route->intervals == 0 || !route->is_named || route->provider == PROVIDER_REGISTRY)
            continue;
        is_registry_missed = true;
        if (route->provider == NO_PROVIDER)
            continue;
        error_format(&cause, "not in the registry, so read through %s; see `tacho doctor`",
                     provider_titles[route->provider]);
        reading_problem(reading, &cause, "object %s", route->name);
    }
    if (registry->has_failed && is_registry_missed)
        reading_problem(reading, &registry->failure, "%s", provider_titles[PROVIDER_REGISTRY]);
}

static void report_full(struct reading *reading)
{
    struct error cause;

    error_format(&cause, "those past the limit of %d are not read", ROUTES_MAX);
    reading_problem(reading, &cause, "objects");
}

bool fallback_read(struct fallback *fallback, struct routes *routes, struct reading *reading,
                   uint64_t now_ms, struct error *err)
{
    uint32_t due = reading_question(reading).due;
    struct provider_call call = {
        .routes = routes,
        .reading = reading,
        .wants_listing = (routes->listing_intervals & due) && now_ms >= fallback->listing_ms,
        .now_ms = now_ms,
    };

    if (call.wants_listing)
        fallback->listing_ms = now_ms + FALLBACK_LISTING_PAUSE_MS;
    for (size_t i = 0; i < routes->count; i++) {
        routes->all[i].answerer = NO_PROVIDER;
        recall_spared(&routes->all[i], now_ms);
    }
    for (enum provider provider = 0; provider < NO_PROVIDER; provider++) {
        if (fallback->only == PROVIDER_AUTO || fallback->only == provider)
            ask(&fallback->slots[provider], provider, &call);
    }
    for (size_t i = 0; i < routes->count; i++) {
        if (routes->all[i].intervals & due || routes->all[i].answerer != NO_PROVIDER)
            settle(&routes->all[i], now_ms);
        repeat_damage(&routes->all[i], reading);
    }
    if (routes->is_full)
        report_full(reading);
    if (fallback->only == PROVIDER_AUTO) {
        report(fallback, routes, reading);
        return true;
    }

    const struct provider_slot *slot = &fallback->slots[fallback->only];
    return !slot->has_failed || error_set(err, "%s", slot->failure.message);
}
