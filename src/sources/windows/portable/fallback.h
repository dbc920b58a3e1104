/* Gets each object from the best provider that has it.
 *
 * A new object goes to each provider in turn, until one gives it. After that only this one is
 * asked; if it fails three reads in a row, the next takes over. Better providers are tried again
 * after a pause that doubles up to a minute. An object that keeps relapsing waits longer each time,
 * up to an hour, so that it cannot flap. */
#pragma once
#include "sources/windows/portable/routes.h"

enum {
    FALLBACK_PATIENCE = 3,
    FALLBACK_FIRST_PAUSE_MS = 1000,
    FALLBACK_LONG_PAUSE_MS = 60 * 1000,
    FALLBACK_MAX_PAUSE_MS = 60 * 60 * 1000,
    FALLBACK_LISTING_PAUSE_MS = 10 * 60 * 1000,
};

struct provider_call {
    struct routes *routes;
    struct reading *reading;
    bool wants_listing; /* add every object with routes_add_listed, and read it */
    uint64_t now_ms;    /* on a monotonic clock */
};

struct provider_slot {
    /* Reads each route that is asked, and sets `answerer` in those that it has. False if the
     * provider as a whole does not work. */
    bool (*read)(void *context, const struct provider_call *call, struct error *err);
    void *context;

    /* Private. */
    bool has_failed;
    struct error failure;
};

/* Start one with its slots and `only`. */
struct fallback {
    struct provider_slot slots[NO_PROVIDER];
    enum provider only;  /* or PROVIDER_AUTO */
    uint64_t listing_ms; /* when the next listing is due; zero it after planning the routes */
};

/* Reads the routes that are due, and reports each that a lesser provider serves as a problem.
 * False only if the one provider that is allowed does not work. */
bool fallback_read(struct fallback *fallback, struct routes *routes, struct reading *reading,
                   uint64_t now_ms, struct error *err);
