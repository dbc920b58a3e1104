#include "sources/linux/sources.h"

#include "sources/apps/apps.h"
#include "sources/dotnet/live.h"
#include "sources/events/linux/live_tcp.h"
#include "sources/events/streams.h"
#include "sources/events/synthetic_source.h"

/* clang-format off */
const struct source_class *const source_classes[] = {
    &processor_source,
    &system_source,
    &memory_source,
    &paging_file_source,
    &pressure_source,
    &physical_disk_source,
    &logical_disk_source,
    &network_interface_source,
    &transport_source,
    &process_source,
    &synthetic_source,
    &dotnet_source,
    &apps_source, /* last, since its objects give way to the others' */
    NULL,
};
/* clang-format on */

const struct event_stream_class *const live_streams[] = {
    [TABLE_TCP] = &live_tcp_class,
    [TABLE_EVENTS] = &live_dotnet_class,
};
