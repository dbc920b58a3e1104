/* The source of every PerfMon counter, from whichever provider has it. */
#pragma once
#include "sources/source.h"

extern const struct source_class windows_counters;
