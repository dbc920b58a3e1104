/* Sinks that print rounds on standard output, for `watch`. */
#pragma once
#include "sinks/sink.h"

enum print_format { PRINT_TABLE, PRINT_CSV, PRINT_TSV, PRINT_JSON };

/* By format, ended by NULL. */
extern const char *const print_format_names[];

struct print_options {
    enum print_format format;
    bool has_raw; /* also the raw value, base and type; PerfMon's layouts have no room for them */
};

/* The options must outlive the plan. */
struct sink_plan print_plan(const struct print_options *options);
