/* A Data Collector Set template, as PerfMon and `logman export` write it. */
#pragma once
#include "config/settings.h"

/* Translates a <DataCollectorSet> from xml_file_parse into `interval`, `duration` and `collect`
 * under the root, and warns of what else it asks for. False, with a mistake, if it has no
 * counters. */
bool template_load(struct settings *settings, const struct setting *set);
