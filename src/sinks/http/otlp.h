/* OpenTelemetry metrics over HTTP, in protobuf. */
#pragma once
#include "sinks/http/http_sink.h"

extern const struct http_protocol otlp_protocol;
