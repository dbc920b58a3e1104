/* The table `tcp` as this machine runs: through eBPF, or else through sock_diag. */
#pragma once
#include "sources/diagnosis.h"
#include "sources/events/event_stream.h"

extern const struct event_stream_class live_tcp_class;

/* For `tacho doctor`: which of the two it would be, and why. */
void live_tcp_check(const struct source_options *options, struct findings *findings);
