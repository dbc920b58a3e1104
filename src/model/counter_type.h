/* PerfMon's counter types: what the numbers of a raw cell mean, and how they become a value. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A type is its number in winperf.h. These are the ones that tacho's own sources use. In the
 * formulas N is a cell's value, D its second number, F the frequency, and Δ newer minus older. */
enum {
    COUNTER_VALUE = 0x00010100,           /* N, which may be negative */
    COUNTER_REAL = 0x00012000,            /* N, which holds a double. Not one of PerfMon's. */
    COUNTER_DELTA = 0x00400500,           /* ΔN */
    COUNTER_RATE = 0x10410500,            /* ΔN / (ΔD / F); D is a clock */
    COUNTER_QUEUE = 0x00550500,           /* ΔN / ΔD; N is time spent waiting, D a clock */
    COUNTER_BUSY = 0x20510500,            /* 100 ΔN / ΔD; N is time, D a clock */
    COUNTER_BUSY_INVERSE = 0x21510500,    /* 100 (1 - ΔN / ΔD) */
    COUNTER_FRACTION = 0x20020500,        /* 100 N / D */
    COUNTER_AVERAGE = 0x40020500,         /* ΔN / ΔD; D counts operations */
    COUNTER_AVERAGE_TIME = 0x30020400,    /* ΔN / F / ΔD; D counts operations */
    COUNTER_SAMPLE_FRACTION = 0x20C20400, /* 100 ΔN / ΔD; D counts operations */
    COUNTER_ELAPSED = 0x30240500,         /* (D - N) / F; N is the start, D a clock */
    COUNTER_RUNNING = 0x00000500,         /* N, which only grows. Not one of PerfMon's. */
    /* Totals made from events, and not PerfMon's. N holds a double. N and D start from 0, so the
     * first sample has a value too. */
    COUNTER_TALLY = 0x00402500,      /* ΔN */
    COUNTER_TALLY_RATE = 0x10412500, /* ΔN / (ΔD / F); D is a clock */
    COUNTER_TALLY_MEAN = 0x40412500, /* the same, where D / F counts windows and not seconds */
};

enum formula {
    /* From one sample. */
    FORMULA_VALUE,
    FORMULA_REAL,
    FORMULA_FRACTION,
    FORMULA_ELAPSED,
    /* From two. */
    FORMULA_DELTA,
    FORMULA_RATE,
    FORMULA_QUEUE,
    FORMULA_BUSY,
    FORMULA_BUSY_INVERSE,
    FORMULA_MULTI_RATE,
    FORMULA_MULTI_BUSY,
    FORMULA_MULTI_INVERSE,
    FORMULA_SAMPLE_FRACTION,
    FORMULA_AVERAGE,
    FORMULA_AVERAGE_TIME,
};

/* What a cell's second number is. */
enum second_kind {
    SECOND_NONE,
    SECOND_CLOCK,
    SECOND_BASE, /* a quantity of the instance's own: a whole, or a count of operations */
};

struct counter_type {
    uint32_t code;
    const char *name; /* PERF_COUNTER_BULK_COUNT */
    enum formula formula;
    enum second_kind second;
};

/* NULL for what has no value to show: a base, text, no data, a histogram or an unknown number. */
const struct counter_type *counter_type_find(uint32_t code);

/* Whether N is a running total, so that a value takes two samples. */
static inline bool counter_type_is_cumulative(const struct counter_type *type)
{
    return type->formula >= FORMULA_DELTA;
}

/* Whether N holds a double; see cell_real. */
static inline bool counter_type_is_real(const struct counter_type *type)
{
    enum { REAL_BIT = 0x2000 };

    return type->code & REAL_BIT;
}

/* Whether N has 32 bits. A base that counts operations always has. */
static inline bool counter_type_is_narrow(const struct counter_type *type)
{
    enum { PERF_SIZE_FIELD = 0x300 };

    return (type->code & PERF_SIZE_FIELD) == 0;
}
