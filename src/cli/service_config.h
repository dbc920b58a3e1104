/* The config that `tacho service install` writes. It depends on no folder that it was made in, and
 * its first line holds a checksum of the rest, which tells whether anyone has edited it. */
#pragma once
#include "agent/plan.h"

/* Adds it, for a plan that has no mistakes and is good only for freeing afterwards. The paths of
 * .counters files are written out, a relative log file is put in `log_folder`, and other files get
 * their full paths. */
bool service_config_add(struct buffer *out, struct plan *plan, const char *log_folder,
                        struct error *err);

/* Whether the content is just as service_config_add made it. */
bool service_config_is_unedited(struct text content);
