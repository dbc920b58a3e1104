/* The options of PerfTap's installer, which are also the properties of tacho's MSI. */
#pragma once
#include "config/settings.h"

/* Translates them into `interval`, `collect` and `send` under the root, with PerfTap's defaults.
 * Each is NAME=VALUE, with the name in any letter case; an empty value counts as not given. */
void perftap_installer_load(struct settings *settings, const char *const *options, size_t count);
