/* The provider of last resort: the core objects from system calls, which work however broken the
 * machine's counter registration is. */
#pragma once
#include "formats/perf_rows.h"
#include "sources/windows/portable/fallback.h"

/* Ended by NULL. */
extern const struct schema *const native_schemas[];

struct native_provider;

/* Borrows the names, for the local ones. NULL when out of memory. */
struct native_provider *native_provider_new(const struct perf_names *names,
                                            struct perf_labeller labeller);
void native_provider_free(struct native_provider *provider);

bool native_provider_has(const struct route *route);
/* A provider_slot's `read`. */
bool native_provider_read(void *provider, const struct provider_call *call, struct error *err);
