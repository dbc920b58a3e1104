/* A log with a JSON object on each line, as events: a file, a file that grows, or a pipe. */
#pragma once
#include "sources/events/event_stream.h"

extern const struct event_stream_class json_lines_class;

enum { JSON_LINES_MAX_BANNER = 64 << 10 }; /* bytes before the first event, and with it */

/* For an input that its is_at has refused: whether that is text which goes on past the limit. */
bool json_lines_may_be_out_of_reach(struct input *input);
