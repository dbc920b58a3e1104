/* Single values: their order, their identity, and what they are as another type. */
#pragma once
#include "base/calendar.h"
#include "model/value.h"

#define SCALAR_NULL ((struct value){VALUE_NULL})

#define TICKS_BEFORE_1970 INT64_C(621355968000000000)

static inline struct value scalar_of(enum value_type type, int64_t integer)
{
    return (struct value){type, .integer = integer};
}

static inline struct value scalar_bool(bool truth)
{
    return scalar_of(VALUE_BOOL, truth);
}

/* Null is not. */
static inline bool scalar_is_true(struct value value)
{
    return value.type == VALUE_BOOL && value.integer;
}

static inline bool scalar_has_text(struct value value)
{
    return value.type == VALUE_STRING || value.type == VALUE_LABELS;
}

static inline bool scalar_is_number(enum value_type type)
{
    return type == VALUE_LONG || type == VALUE_REAL;
}

/* Of a value that is not null and has no text. */
static inline double scalar_real(struct value value)
{
    return value.type == VALUE_REAL ? value.real : (double)value.integer;
}

/* Rounded toward zero; null if that does not fit. */
struct value scalar_truncate(enum value_type type, double real);

/* Whether they are the same type, but for bool, long and real, which go together. */
bool scalar_are_comparable(enum value_type a, enum value_type b);
/* Orders all values: null, NaN, numbers, datetimes, timespans, and texts by their bytes. */
int scalar_compare(struct value a, struct value b);
/* The same for values that belong in one group, as 1 and 1.0 do. */
uint64_t scalar_hash(struct value value);

/* As tolong() and the others, but not to a text. Null where there is no such value. */
struct value scalar_convert(struct value value, enum value_type type);
/* A number, a datetime or a timespan, which a string may spell. Else null. */
struct value scalar_to_quantity(struct value value);
