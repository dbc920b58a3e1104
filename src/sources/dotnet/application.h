/* All that the events of one .NET application have told, whether they come from the process or from
 * a file. One thread at a time, together with its catalog. */
#pragma once
#include "sources/dotnet/allocations.h"
#include "sources/dotnet/reports.h"

/* Start one as `{.metrics.catalog = …}`. */
struct dotnet_application {
    bool is_collector_watched; /* so that no event means no collection; any event sets it */
    struct dotnet_collector collector;
    struct dotnet_allocations allocations;
    struct dotnet_metrics metrics;
    struct dotnet_meters meters;

    /* Private. */
    struct cell total_memory;
    struct nettrace_fields fields;
};

void dotnet_application_release(struct dotnet_application *self);

void dotnet_application_take(struct dotnet_application *self, const struct nettrace_event *event);
/* For when EventCounters are no longer listened to. */
void dotnet_application_forget_memory(struct dotnet_application *self);
/* Adds its rows to the frames of the reading that the catalog has begun. */
void dotnet_application_fill(struct dotnet_application *self, const struct dotnet_owner *owner,
                             int64_t now_ns);

/* A guess at the entry assembly, for when the runtime does not tell. It is a part of the line. */
struct text dotnet_name_from_command_line(struct text line);
