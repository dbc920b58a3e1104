/* A log with a JSON object on each line, as events: a file, a file that grows, or a pipe. */
#pragma once
#include "sources/events/event_stream.h"

extern const struct event_stream_class json_lines_class;
