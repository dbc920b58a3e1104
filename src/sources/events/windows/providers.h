/* What Windows knows of ETW's providers. Every call can block. */
#pragma once
#include "base/buffer.h"
#include "formats/etl.h"

/* One that is registered on this machine, by its name in any letter case. Else it adds the nearest
 * name that is, if there is one. */
bool providers_find(struct text name, struct guid *provider, struct buffer *nearest_name);
/* The GUID that EventSource and TraceLogging make of a name. They register nowhere. */
bool providers_derive(struct text name, struct guid *provider, struct error *err);

/* As etw_oracle. The context is a zeroed buffer, for the caller to release. */
struct bytes providers_describe(void *context, const struct etl_record *record);
