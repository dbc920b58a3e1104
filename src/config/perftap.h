/* PerfTap's configuration, which is a .NET App.config, in the spelling of any of its releases. */
#pragma once
#include "config/settings.h"

/* Translates a <configuration> from xml_file_parse into `interval`, `collect` and `send` under the
 * root. False, with a mistake, if it is not PerfTap's at all. Can block. */
bool perftap_load(struct settings *settings, const struct setting *configuration);
/* Likewise just a publishing section, into `send`. */
void perftap_load_publishing(struct settings *settings, const struct setting *section);
