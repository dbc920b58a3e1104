/* The PerfMon counters that a declared counter is shown as, and their raw cells.
 *
 *     TACHO_VALUE, TACHO_GAUGE   X COUNTER_VALUE
 *     TACHO_TOTAL                X COUNTER_VALUE, X/sec COUNTER_RATE
 *     TACHO_RATE                 X/sec COUNTER_RATE
 *     TACHO_LEVEL                X COUNTER_VALUE, X +/sec and X -/sec COUNTER_RATE
 *     TACHO_DURATION             X COUNTER_AVERAGE_TIME, with a frequency of 10^9
 *     TACHO_AVERAGE              X COUNTER_AVERAGE
 *     TACHO_RATIO                X COUNTER_SAMPLE_FRACTION
 *     TACHO_BUSY                 X COUNTER_QUEUE, in ticks of 100 ns
 *
 * Every number has 64 bits, even where PerfMon's type has 32. A clock is tacho_now in 100 ns. */
#pragma once
#include "declaration.h"
#include "model/frame.h"

struct shown {
    struct counter_def def; /* its name is the one below, and its help the declared counter's */
    char name[SEGMENT_MAX_NAME + KIND_MAX_SUFFIX + 1];
};

/* Returns how many it filled. The counter's name must be within the limit. */
size_t shown_expand(const struct tacho_counter *counter, struct shown shown[KIND_MAX_SHOWN]);

/* What is remembered of one declared counter of one instance. Start as `{0}`. */
struct shown_memory {
    uint64_t sum;   /* carried on past the bits that it has in the segment */
    uint64_t count; /* of the observations in it */
    /* What came in intervals that passed a limit, and is no part of those two. */
    uint64_t skipped_sum, skipped_count;
    bool has_sum;
    bool skips_next; /* the last read could not be followed, so nor can the step from it */
};

/* Makes the cells, in the same order, from the counter's words as they were at now_ns. False if
 * the words show that a limit was passed: what came in this interval is then left out, for good.
 */
bool shown_cells(enum tacho_kind kind, const uint64_t words[SEGMENT_WORDS], uint64_t now_ns,
                 struct shown_memory *memory, struct cell cells[KIND_MAX_SHOWN]);
/* The cause in words, when shown_cells is false. */
const char *shown_refusal(enum tacho_kind kind);
