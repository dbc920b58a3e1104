#include "sources/linux/sources.h"

#include "sources/apps/apps.h"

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
    &apps_source, /* last, since its objects give way to the others' */
    NULL,
};
/* clang-format on */
