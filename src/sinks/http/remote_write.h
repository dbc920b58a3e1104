/* Prometheus remote write 1.0. */
#pragma once
#include "sinks/http/http_sink.h"

extern const struct http_protocol remote_write_protocol;
