/* Makes a frame's rows from Windows' instances, whichever way they were read: it knows which are
 * totals, what identifies each, and their labels. Start one as `{0}` or `{.labeller = …}`.
 *
 * For each frame, call perf_rows_add for every instance in Windows' order, set the cells, and then
 * call perf_rows_finish. A steady frame allocates nothing. */
#pragma once
#include "model/frame.h"

/* What a counter can tell about its instance. */
enum perf_clue { PERF_CLUE_PID, PERF_CLUE_THREAD_ID, PERF_CLUE_START, PERF_CLUE_COUNT };

struct perf_row {
    struct text name; /* without `#number` */
    struct text parent;
    uint64_t clues[PERF_CLUE_COUNT]; /* those counters' raw values; 0 where there is none */
};

struct perf_process {
    uint32_t pid;
    uint64_t start;      /* a FILETIME; 0 if the object does not say */
    struct text program; /* the name without the pid that some objects add: "w3wp" */
};

/* Lets a live source add labels of its own, with frame_add_label, after `pid`. The pid is
 * never 0. */
struct perf_labeller {
    void (*label)(void *context, struct frame *frame, size_t row, struct perf_process process);
    void *context;
};

struct perf_rows {
    struct perf_labeller labeller;

    /* Private. */
    struct buffer pid;
    bool has_namesakes; /* in the frame under way */
    struct namesakes *objects;
    size_t object_count;
    size_t object_capacity;
    struct map by_object;
};

void perf_rows_release(struct perf_rows *rows);

/* Finds the counter that gives a clue. Read those whether or not a path asks for them. */
bool perf_rows_find_clue(const struct schema *schema, enum perf_clue clue, size_t *counter);

/* As frame_add_row. */
size_t perf_rows_add(struct perf_rows *rows, struct frame *frame, const struct perf_row *row);
/* Tells apart the instances that only their order distinguishes. When those of one name change in
 * number, or a running total of one falls, they may have moved up: all of them then get new
 * identities, so there is a gap where there might have been a spike. */
void perf_rows_finish(struct perf_rows *rows, struct frame *frame);
