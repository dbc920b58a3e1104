/* Rows, held column by column: what a query is fed, and what it gives. All of it is borrowed, and
 * valid only during the call that is given it. */
#pragma once
#include "model/value.h"

/* The type of a column whose values each have their own. Any other holds its type and nulls. */
#define TYPE_DYNAMIC VALUE_NULL

/* What is computed from a constant or a coded column is computed once for each of its values,
 * not for each row. */
enum column_form {
    COLUMN_CONSTANT, /* `constant` in every row. A column of {0} is all null */
    COLUMN_INTEGERS, /* integers[row], of the type that `constant` has */
    COLUMN_REALS,    /* reals[row] */
    COLUMN_VALUES,   /* values[row] */
    COLUMN_CODED,    /* values[codes[row]] */
};

struct column {
    enum column_form form;
    struct value constant;
    union {
        const int64_t *integers;
        const double *reals;
        const struct value *values;
    };
    const uint32_t *codes;
    size_t value_count;     /* of a coded column; its values need not differ, nor all be used */
    const uint64_t *hashes; /* of a coded column: NULL, or the scalar_hash of each value */
};

struct row_batch {
    const struct column *columns;
    size_t row_count;
};

static inline struct column column_constant(struct value value)
{
    return (struct column){COLUMN_CONSTANT, .constant = value};
}

/* type is VALUE_BOOL, VALUE_LONG, VALUE_DATETIME or VALUE_TIMESPAN. */
static inline struct column column_integers(enum value_type type, const int64_t *integers)
{
    return (struct column){COLUMN_INTEGERS, .constant.type = type, .integers = integers};
}

static inline struct column column_reals(const double *reals)
{
    return (struct column){COLUMN_REALS, .reals = reals};
}

static inline struct column column_values(const struct value *values)
{
    return (struct column){COLUMN_VALUES, .values = values};
}

static inline struct column column_coded(const struct value *values, size_t value_count,
                                         const uint32_t *codes)
{
    return (struct column){COLUMN_CODED, .values = values, .codes = codes,
                           .value_count = value_count};
}

static inline struct value column_get(const struct column *column, size_t row)
{
    switch (column->form) {
    case COLUMN_INTEGERS:
        return (struct value){column->constant.type, .integer = column->integers[row]};
    case COLUMN_REALS:
        return value_real(column->reals[row]);
    case COLUMN_VALUES:
        return column->values[row];
    case COLUMN_CODED:
        return column->values[column->codes[row]];
    default:
        return column->constant;
    }
}
