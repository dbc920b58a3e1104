/* Sinks that print rounds: on standard output for `watch`, and into a file for `convert`. */
#pragma once
#include "os/zone.h"
#include "sinks/sink.h"

enum print_format { PRINT_TABLE, PRINT_CSV, PRINT_TSV, PRINT_JSON };

/* By format, ended by NULL. */
extern const char *const print_format_names[];

struct print_options {
    enum print_format format;
    bool has_raw; /* also the raw value, base and type; PerfMon's layouts have no room for them */
    struct zone zone; /* of the times in PerfMon's layouts */
    /* NULL for standard output. A file appears only with the sink's `finish`, and in PerfMon's
     * layouts it has a column for every series. */
    const char *path;
    bool may_replace;
    size_t top; /* if not 0, only that many of each round, the highest first and totals aside */
};

/* Writes the text to standard output, and flushes that. A buffer that has failed is an error. */
bool print_text(const struct buffer *text, struct error *err);

/* The options must outlive the plan. */
struct sink_plan print_plan(const struct print_options *options);
