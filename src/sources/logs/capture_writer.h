/* Writes a capture; see formats/capture.h. Each record goes out as it is made, so a writer that is
 * killed leaves its whole rounds. Every call can block. */
#pragma once
#include "formats/perf_names.h"

struct capture_writer;

/* The path is borrowed, and "-" is standard output. */
struct capture_writer *capture_writer_open(const char *path, bool may_overwrite, struct error *err);
/* Accepts NULL. */
void capture_writer_close(struct capture_writer *writer);

bool capture_writer_add_table(struct capture_writer *writer, enum perf_table table,
                              struct bytes pairs, struct error *err);
/* A round is its blocks, and then its end. */
bool capture_writer_add_block(struct capture_writer *writer, struct bytes block, struct error *err);
bool capture_writer_end_round(struct capture_writer *writer, int64_t time_ns, struct error *err);
/* Without this, the capture reads as one that was cut short. */
bool capture_writer_finish(struct capture_writer *writer, struct error *err);
