/* The sink of every protocol in sinks/lines/protocol.h: it makes lines of a round, packs them into
 * batches and gives those to a link. */
#pragma once
#include "sinks/scheme.h"

/* A scheme's `read`, for a struct line_protocol. */
bool line_sink_read(const void *line_protocol, struct settings *settings,
                    const struct destination *destination, struct sink_plan *plan);
