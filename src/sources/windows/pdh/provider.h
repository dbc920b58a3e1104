/* The provider that asks PDH, for objects that the registry does not offer. It takes raw values,
 * so that they are cooked like all others. pdh.dll is loaded by the first read. */
#pragma once
#include "formats/perf_rows.h"
#include "sources/windows/portable/fallback.h"

struct pdh_provider;

/* Borrows the names. is_alone: no other provider is used, so nothing else would notice an object
 * whose application starts later. NULL when out of memory. */
struct pdh_provider *pdh_provider_new(const struct perf_names *names, struct perf_labeller labeller,
                                      bool is_alone);
/* It can block. */
void pdh_provider_free(struct pdh_provider *provider);

/* Makes it look at the objects anew, after some were installed or removed. */
void pdh_provider_forget(struct pdh_provider *provider);
/* A provider_slot's `read`. */
bool pdh_provider_read(void *provider, const struct provider_call *call, struct error *err);
