/* What the writer and the reader of recordings agree on. docs/recording-format.md is the full
 * account, and nothing here may change without a new version. */
#pragma once
#include "formats/varint.h"
#include "model/cook.h"

#include <float.h>
#include <math.h>

/* A reader works most values out again, and must get the writer's last bit. No formula adds to a
 * product, so fused operations change nothing; wider registers would. */
_Static_assert(FLT_EVAL_METHOD == 0, "on 32-bit x86, build with -msse2 -mfpmath=sse");

enum {
    FORMAT_APPLICATION_ID = 0x54414348, /* "TACH" */
    FORMAT_VERSION = 1,
    FORMAT_MAX_ROUNDS = 4096,     /* of a chunk */
    FORMAT_MAX_SERIES = 1 << 22,  /* likewise */
    FORMAT_MAX_OBJECTS = 1 << 16, /* likewise */
    FORMAT_MAX_NAME_BYTES = 8192, /* of an instance */
    FORMAT_MAX_PART_BYTES = 256 << 20,
    FORMAT_PART_BITS = 16, /* of a part's id; the rest is its chunk's */
};

#define FORMAT_MAX_ROUND_NUMBER (INT64_C(1) << 46)

/* A chunk's parts, by number. */
enum { PART_ROUNDS, PART_DIRECTORY, PART_FIRST_BLOCK };

/* The columns of PART_ROUNDS. */
enum { ROUNDS_TIME, ROUNDS_DUE, ROUNDS_IS_PRIMING, ROUNDS_CHANGES, ROUNDS_COLUMN_COUNT };

/* A sample is these numbers. Each lane of a series is one column. */
enum lane {
    LANE_ROUND, /* counted from the chunk's first */
    LANE_VALUE,
    LANE_SECOND,
    LANE_ITEMS,
    LANE_VALUE_CARRY, /* what 32-bit wraps add to make the totals */
    LANE_SECOND_CARRY,
    LANE_EXCEPTION, /* 0, or the inverted bits of a value that cook_from_totals does not give */
    LANE_COUNT,
};

struct point {
    uint64_t lanes[LANE_COUNT];
};

/* In the directory: an instance's flags, a series' lanes, and its traits. */
enum { INSTANCE_IS_THERE = 1, INSTANCE_HAS_PARENT = 2, INSTANCE_IS_TOTAL = 4, INSTANCE_BITS = 3 };
enum { LANES_NEXT_BLOCK = 1 << LANE_COUNT };
enum { TRAIT_INTERVAL = 0x1F, TRAIT_IS_NAMED = 0x20, TRAIT_HAS_VALUES = 0x40, TRAIT_VARIES = 0x80 };
/* Which of its block's columns a lane is. Past these, it counts from the block's first. */
enum { REFER_TO_NEW, REFER_TO_SAME, REFER_TO_FIRST };

/* In an object: a flag beside a counter's rule for `_Total`. */
enum { RULE_IS_RUNNING_TOTAL = 4 };

/* What a counter's definition comes to. */
struct recipe {
    const struct counter_type *type;
    uint64_t frequency;
    bool has_second; /* its cells' second numbers mean something */
};

/* Of a series' values in a chunk, without gaps and priming reads. Start one as `{0}`. */
struct summary {
    uint32_t count;
    double sum;
    double minimum;
    double maximum;
};

static inline void summary_add(struct summary *summary, double value)
{
    if (summary->count++ == 0)
        summary->minimum = summary->maximum = value;
    summary->minimum = value < summary->minimum ? value : summary->minimum;
    summary->maximum = value > summary->maximum ? value : summary->maximum;
    summary->sum += value;
}

static inline int64_t format_part_id(int64_t chunk, size_t part)
{
    return chunk << FORMAT_PART_BITS | (int64_t)part;
}

static inline uint64_t format_zigzag(uint64_t number)
{
    return number << 1 ^ (0 - (number >> 63));
}

static inline uint64_t format_unzigzag(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

/* Every gap has the same bits. */
static inline uint64_t format_bits(double value)
{
    uint64_t bits = UINT64_C(0x7FF8) << 48;

    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double format_real(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Compilers know this pattern, and make it a single store. */
static inline void format_store_u64(char to[8], uint64_t number)
{
    const uint8_t bytes[] = {(uint8_t)number,         (uint8_t)(number >> 8),
                             (uint8_t)(number >> 16), (uint8_t)(number >> 24),
                             (uint8_t)(number >> 32), (uint8_t)(number >> 40),
                             (uint8_t)(number >> 48), (uint8_t)(number >> 56)};

    memcpy(to, bytes, sizeof bytes);
}

static inline struct cell point_cell(const struct point *point)
{
    return (struct cell){point->lanes[LANE_VALUE], point->lanes[LANE_SECOND],
                         (uint32_t)point->lanes[LANE_ITEMS], true};
}

static inline struct totals point_totals(const struct point *point)
{
    return (struct totals){point->lanes[LANE_VALUE] + point->lanes[LANE_VALUE_CARRY],
                           point->lanes[LANE_SECOND] + point->lanes[LANE_SECOND_CARRY]};
}

/* Its cooked value: finite, or NAN. `before` is its series' point before it, or NULL. */
static inline double point_value(const struct point *point, const struct point *before,
                                 struct recipe recipe)
{
    double value;

    if (point->lanes[LANE_EXCEPTION] != 0) {
        value = format_real(~point->lanes[LANE_EXCEPTION]);
    } else if (recipe.type->formula == FORMULA_VALUE) {
        value = cook_plain(point->lanes[LANE_VALUE]);
    } else if (recipe.type->formula == FORMULA_REAL) {
        value = format_real(point->lanes[LANE_VALUE]);
    } else {
        struct totals former = before ? point_totals(before) : (struct totals){0};

        value = cook_from_totals(recipe.type, recipe.frequency, point_cell(point),
                                 point_totals(point), before ? &former : NULL);
    }
    return isfinite(value) ? value : NAN;
}

/* Sets the exception so that point_value gives this value. */
static inline void point_set_value(struct point *point, const struct point *before,
                                   struct recipe recipe, double value)
{
    point->lanes[LANE_EXCEPTION] = 0;
    if (format_bits(point_value(point, before, recipe)) != format_bits(value))
        point->lanes[LANE_EXCEPTION] = ~format_bits(value);
}

void format_add_u64(struct buffer *out, uint64_t number);
/* A size, and that many bytes. */
void format_add_text(struct buffer *out, struct text text);
struct bytes format_take_bytes(struct cursor *cursor);
/* A double, in few bytes if it is whole. */
void format_add_real(struct buffer *out, double value);
double format_take_real(struct cursor *cursor);
