/* Forms from the two binary descriptions of events. The bytes may be anything. */
#pragma once
#include "formats/etw/catalog.h"

/* The form of a TraceLogging record, by the schema that it carries. NULL past the catalog's limit.
 */
const struct etw_form *etw_describe_self(struct etw_catalog *catalog,
                                         const struct etl_record *record);

/* Files a TRACE_EVENT_INFO: what Windows says of a registered event, and what merging a trace
 * writes into it. */
void etw_describe_from_info(struct etw_catalog *catalog, struct bytes info);
