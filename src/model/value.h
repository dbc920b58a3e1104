/* A typed value, as an event's field or a query's cell holds one. The types are KQL's. */
#pragma once
#include "base/text.h"

enum value_type {
    VALUE_NULL,
    VALUE_BOOL,     /* integer, 0 or 1 */
    VALUE_LONG,     /* integer */
    VALUE_REAL,     /* real */
    VALUE_DATETIME, /* integer, a time_ns */
    VALUE_TIMESPAN, /* integer, in nanoseconds */
    VALUE_STRING,   /* text: valid UTF-8 */
    VALUE_LABELS,   /* text: texts by name, as instance_next_label reads them */
};

struct value {
    enum value_type type;
    union {
        int64_t integer;
        double real;
        struct text text; /* borrowed */
    };
};

static inline struct value value_long(int64_t integer)
{
    return (struct value){VALUE_LONG, .integer = integer};
}

static inline struct value value_real(double real)
{
    return (struct value){VALUE_REAL, .real = real};
}

static inline struct value value_string(struct text text)
{
    return (struct value){VALUE_STRING, .text = text};
}
