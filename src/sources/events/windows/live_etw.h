/* Events as they happen on Windows, through ETW; docs/etw.md describes it. */
#pragma once
#include "sources/events/event_stream.h"

/* The table `tcp`, from the kernel's provider of network events. */
extern const struct event_stream_class live_tcp_class;
/* The table `events`, from the providers that the request names. */
extern const struct event_stream_class live_etw_class;
