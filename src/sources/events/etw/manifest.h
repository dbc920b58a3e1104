/* Instrumentation manifests: the XML in which providers describe their events. */
#pragma once
#include "base/error.h"
#include "formats/etw/catalog.h"

/* Adds every provider's events. The content is UTF-8, and the name is for messages. On success,
 * err is empty or warns of the first event whose fields cannot all be read. */
bool manifest_add(struct etw_catalog *catalog, const char *name, struct text content,
                  struct error *err);
/* Likewise for a file, however it was saved. Can block. */
bool manifest_load(struct etw_catalog *catalog, const char *path, struct error *err);
