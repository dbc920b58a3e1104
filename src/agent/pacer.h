/* Runs the loop for outputs that are fed from a file, and holds the file back for them: nothing is
 * dropped, and it goes as fast as the slowest receiver. */
#pragma once
#include "agent/outputs.h"

enum { PACER_PATIENCE_MS = 30000 };

/* Private. Start one as `{0}`; it must not move. */
struct pacer {
    struct outputs *outputs;
    uint64_t patience_ms;
    uv_loop_t loop;
    uv_timer_t tick;
    struct workers *workers;
    struct pace {
        uint64_t settled;          /* values sent or dropped */
        uint64_t errors;           /* by the time the last of them was */
        uint64_t failing_since_ms; /* or 0 */
    } paces[OUTPUTS_MAX];
};

/* Completes the outputs' context; open them afterwards. A receiver is given up when it has failed,
 * and then taken nothing for patience_ms. Close the pacer even after a failure. */
bool pacer_open(struct pacer *pacer, struct outputs *outputs, uint64_t patience_ms,
                struct error *err);
/* Close the outputs first. */
void pacer_close(struct pacer *pacer);

/* Both return early on a request to stop, and are false if a receiver is given up. The first is
 * for after each round. The second waits for everything, and is false too if values were lost. */
bool pacer_keep_pace(struct pacer *pacer, struct error *err);
bool pacer_drain(struct pacer *pacer, struct error *err);
