/* What the payloads of ETW and of .NET have in common. */
#pragma once
#include <math.h>

#include "base/bytes.h"
#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"
#include "model/value.h"

/* A float if it is narrow, and else a double. */
static inline struct value payload_take_real(struct cursor *cursor, bool is_narrow)
{
    uint64_t bits = is_narrow ? cursor_u32(cursor) : cursor_u64(cursor);
    uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double wide;

    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return value_real(is_narrow ? narrow : wide);
}

/* As an element of an array. What JSON has no number for is null. */
static inline void payload_add_json(struct buffer *out, struct value value)
{
    if (value.type == VALUE_LONG)
        number_add_i64(out, value.integer);
    else if (value.type == VALUE_REAL && isfinite(value.real))
        number_add_exact(out, value.real);
    else if (value.type == VALUE_BOOL)
        buffer_add_string(out, value.integer ? "true" : "false");
    else if (value.type == VALUE_DATETIME)
        json_add_string(out, text_from(calendar_rfc3339(value.integer).string));
    else if (value.type == VALUE_STRING)
        json_add_string(out, value.text);
    else
        buffer_add_string(out, "null");
}
