#include "sources/apps/apps.h"
#include "sources/dotnet/live.h"
#include "sources/events/streams.h"
#include "sources/events/synthetic_source.h"
#include "sources/events/windows/live_etw.h"
#include "sources/windows/counters.h"

const struct source_class *const source_classes[] = {
    &windows_counters,
    &synthetic_source,
    &dotnet_source,
    &apps_source, /* last, since its objects give way to the others' */
    NULL,
};

const struct event_stream_class *const live_streams[] = {
    [TABLE_TCP] = &live_tcp_class,
    [TABLE_EVENTS] = &live_etw_class,
};
