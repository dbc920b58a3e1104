/* What is known of one application's garbage collector. Start one as `{0}`, or as
 * `{.counts_from_start = true}`. */
#pragma once
#include "formats/nettrace.h"
#include "sources/dotnet/catalog.h"

enum { DOTNET_GENERATIONS = 3, DOTNET_RECENT_COLLECTIONS = 256, DOTNET_MAX_PAUSING = 4 };

/* The runtime's events that it and the allocations are made from. */
enum {
    DOTNET_GC_START = 1,
    DOTNET_RESTART_END = 3,
    DOTNET_HEAP_STATS = 4,
    DOTNET_SUSPEND_BEGIN = 9,
    DOTNET_ALLOCATION_TICK = 10,
};

struct dotnet_collector {
    bool counts_from_start; /* of the process, where that can be known; else from the first event */
    bool awaits_census;     /* a census will soon put the counts right, so none is shown */
    bool has_census;

    /* Private. */
    struct cell cells[DOTNET_GC_COUNTERS];
    uint64_t counts[DOTNET_GENERATIONS];
    bool has_number;
    uint32_t number;                           /* of the last collection that was counted */
    uint8_t depths[DOTNET_RECENT_COLLECTIONS]; /* by number */
    struct {
        uint64_t thread;
        int64_t since_ns; /* 0 when the place is free */
    } pausing[DOTNET_MAX_PAUSING];
    uint64_t pause_ns;
    uint64_t pauses;
};

/* Takes an event of the runtime's provider. */
void dotnet_collector_take(struct dotnet_collector *self, const struct nettrace_event *event,
                           const struct nettrace_fields *fields);
/* For when events were lost, or are no longer listened to: forgets what needs the next of them. */
void dotnet_collector_interrupt(struct dotnet_collector *self);
/* Takes how many collections of just each generation the process has had. It may come a little
 * before or after the events of the last of them. */
void dotnet_collector_take_census(struct dotnet_collector *self,
                                  const uint64_t counts[DOTNET_GENERATIONS]);

/* Sets all that is known, which Total Memory is not. */
void dotnet_collector_fill(const struct dotnet_collector *self, struct frame *frame, size_t row);
