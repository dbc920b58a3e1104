/* A .nettrace file, as counters and as events. */
#pragma once
#include "sources/events/event_stream.h"
#include "sources/logs/log_kind.h"

extern const struct log_kind nettrace_log_kind;
extern const struct event_stream_class nettrace_stream_class;
