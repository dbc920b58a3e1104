/* The events of a trace (.etl), on any system, for both `events` and `tcp`. */
#pragma once
#include "sources/events/event_stream.h"

extern const struct event_stream_class etl_stream_class;
