/* The labels that say what a process is for: `service`, and for IIS's w3wp `pool`. They are fetched
 * once a process, and only for one that a path selects. Worker only. */
#pragma once
#include "formats/perf_rows.h"
#include "model/reading.h"

struct process_labels;

/* NULL when out of memory. */
struct process_labels *process_labels_new(void);
void process_labels_free(struct process_labels *labels);

/* It works between process_labels_begin and _end, which reports what could not be fetched. */
struct perf_labeller process_labels_labeller(struct process_labels *labels);
void process_labels_begin(struct process_labels *labels, struct reading *reading, uint64_t now_ms);
void process_labels_end(struct process_labels *labels);
