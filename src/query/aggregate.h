/* What `summarize` can compute for a group. Each aggregate is a row of one table. */
#pragma once
#include "query/batch.h"
#include "query/function.h"

#define NO_GROUP UINT32_MAX

/* One aggregate of one group, so far. Starts as {0}. */
struct tally {
    struct value value;
    uint64_t count;
    double mean, squares;
    struct hoard *hoard; /* for those that keep more than a number */
};

/* Makes it as new, and keeps its memory. */
void tally_reset(struct tally *tally, struct budget *budget);
void tally_release(struct tally *tally);

enum aggregate_trait {
    COUNTS_ROWS = 1,     /* it has no argument, and is given the weight of each row */
    HAS_CONDITION = 2,   /* its last argument picks the rows */
    HAS_PERCENT = 4,     /* its last argument is a constant */
    IS_ADDITIVE = 8,     /* that of all rows is the sum of those of any parts */
    IGNORES_REPEATS = 16 /* a value counts the same however often it comes */
};

struct aggregate {
    const char *name;
    char takes;      /* as a function's */
    unsigned traits; /* enum aggregate_trait */
    /* The type of the result; VALUE_LABELS, which none gives, if it does not take that type. */
    enum value_type (*gives)(enum value_type argument);
    /* Adds each row's value to tallies[groups[row]], but for nulls and rows of NO_GROUP. */
    void (*add)(struct tally *tallies, const uint32_t *groups, const struct column *values,
                size_t rows, struct budget *budget);
    /* What it points to is valid until the tally changes. */
    struct value (*result)(struct tally *tally, enum value_type type, double percent);
};

/* It ends with an empty row. */
extern const struct aggregate aggregates[];

/* NULL if there is none. */
const struct aggregate *aggregate_find(struct text name);
