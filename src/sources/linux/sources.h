/* Linux's sources, each defined in the file of its name. */
#pragma once
#include "sources/source.h"

extern const struct source_class logical_disk_source;
extern const struct source_class memory_source;
extern const struct source_class network_interface_source;
extern const struct source_class paging_file_source;
extern const struct source_class physical_disk_source;
extern const struct source_class pressure_source;
extern const struct source_class process_source;
extern const struct source_class processor_source;
extern const struct source_class system_source;
extern const struct source_class transport_source;
