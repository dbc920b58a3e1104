/* The config that `tacho service install` writes. It depends on no folder that it was made in, and
 * its first line holds a checksum of the rest, which tells whether anyone has edited it. */
#pragma once
#include "agent/plan.h"
#include "os/service.h"

/* Adds it, for a plan that has no mistakes and is good only for freeing afterwards. The paths of
 * .counters files are written out, and files that are read get their full paths. What is written
 * goes in the service's folders if its name is relative, and gets a warning if it lies elsewhere.
 */
bool service_config_add(struct buffer *out, struct plan *plan, const struct service_places *places,
                        struct log *log, struct error *err);

/* Whether the content is just as service_config_add made it. */
bool service_config_is_unedited(struct text content);
