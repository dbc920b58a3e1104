/* Turns the events of EventCounters and of meters into reports. */
#pragma once
#include "formats/nettrace.h"
#include "sources/dotnet/collector.h"
#include "sources/dotnet/metrics.h"

#define DOTNET_METRICS_PROVIDER "System.Diagnostics.Metrics"
#define DOTNET_SHARED_SESSION "SHARED"
/* The runtime's own EventSource, and from .NET 9 on also its meter. */
#define DOTNET_RUNTIME_SOURCE "System.Runtime"
#define DOTNET_CENSUS_INSTRUMENT "dotnet.gc.collections"

/* The events of DOTNET_METRICS_PROVIDER before and after it reads the instruments. */
enum { DOTNET_INTERVAL_START = 2, DOTNET_INTERVAL_STOP = 3 };

/* Takes an event named EventCounters. */
void dotnet_take_event_counter(struct dotnet_metrics *metrics, struct text source,
                               const struct nettrace_fields *fields);

/* What a session of meters has said beside values. Start as `{0}`. */
struct dotnet_meters {
    const char *trouble;      /* for people, or NULL */
    const char *client;       /* who we said we are, or NULL */
    bool takes_names;         /* an instrument that is only named gets a series, with 0 */
    uint64_t whole_intervals; /* that have been reported; the whole list of names counts as one */

    /* Private. */
    double interval_s;
    uint64_t batch;
    uint64_t census[DOTNET_GENERATIONS];
    unsigned census_parts; /* a bit for each generation */
};

/* Takes an event of DOTNET_METRICS_PROVIDER. The collector is given any census. */
void dotnet_take_meter_event(struct dotnet_meters *meters, struct dotnet_metrics *metrics,
                             struct dotnet_collector *collector, uint32_t id,
                             const struct nettrace_fields *fields);

/* --- Their parts ---------------------------------------------------------------------------- */

/* UNIT_NONE for one that tacho has no word for. */
enum unit dotnet_unit(struct text name);
/* A number as any culture writes it; NaN if it is none. */
double dotnet_parse_number(struct text text);
/* Adds `key=value,key=value`, in which nothing is escaped, as labels. False unless all fit. */
bool dotnet_add_tags(struct buffer *labels, struct text tags);
/* Likewise for `key:value,key:value`. */
bool dotnet_add_metadata(struct buffer *labels, struct text metadata);
