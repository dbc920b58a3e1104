/* Azure's Application Insights: each series, aggregated over a window, as one metric item. */
#pragma once
#include "sinks/http/http_sink.h"

extern const struct http_protocol appinsights_protocol;
