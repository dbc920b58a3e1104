/* The objects `Tacho`, `Tacho Source` and `Tacho Output`: the agent's own health. They are read on
 * the loop, so they are there when everything else is stuck. */
#pragma once
#include "agent/outputs.h"
#include "agent/reader.h"

struct health {
    uint64_t rounds;
    uint64_t round_ns;
    uint64_t late_rounds;
    uint64_t series;
    uint64_t values_lost;
    struct reader *const *readers; /* ended by NULL */
    const struct outputs *outputs;
};

/* Ended by NULL. */
extern const struct schema *const health_schemas[];

void health_read(const struct health *health, struct reading *reading);
