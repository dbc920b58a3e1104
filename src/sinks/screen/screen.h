/* The sink of `watch` in a terminal: a row for each series, with its sparkline and statistics. */
#pragma once
#include "sinks/sink.h"

struct screen_options {
    size_t top;         /* 0 for all; see sinks/print/ranking.h */
    bool is_whole_file; /* draw just once, at the end */
};

/* Only if terminal_can_draw. The options must outlive the plan. While the sink is open, the log's
 * lines pass through it. */
struct sink_plan screen_plan(const struct screen_options *options);
