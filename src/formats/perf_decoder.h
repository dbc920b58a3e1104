/* Answers a reading from blocks of Windows performance data. It decodes only the objects and
 * counters that are wanted, and a steady block allocates nothing. One thread at a time. */
#pragma once
#include "formats/perf_block.h"
#include "formats/perf_names.h"
#include "formats/perf_rows.h"
#include "model/reading.h"

struct perf_decoder;

/* The names must outlive it, and may be loaded anew between blocks. The labeller may be `{0}`.
 * NULL when out of memory. */
struct perf_decoder *perf_decoder_new(const struct perf_names *names,
                                      struct perf_labeller labeller);
/* Its schemas end here. */
void perf_decoder_free(struct perf_decoder *decoder);

/* Adds a frame for each wanted object of a block that was just opened, and a problem for each
 * damaged one. The reading is told of every whole object's schema, wanted or not. Its host and its
 * time are left to the caller. */
void perf_decoder_read(struct perf_decoder *decoder, const struct perf_block *block,
                       struct reading *reading);
