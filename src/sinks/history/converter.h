/* The sink of RECORDER_CONVERT. */
#pragma once
#include "sinks/history/recorder.h"

extern const struct sink_class converter_class;
