/* The .NET applications that run on this machine: as counters, as events, and for the doctor. */
#pragma once
#include "sources/diagnosis.h"
#include "sources/events/event_stream.h"

extern const struct source_class dotnet_source;
extern const struct event_stream_class live_dotnet_class;

/* Lists each with its runtime, or with why it cannot be reached. */
void dotnet_check(const struct source_options *options, struct findings *findings);
