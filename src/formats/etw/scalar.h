/* One value of an event's payload. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "formats/etw/form.h"
#include "model/value.h"

#define ETW_NO_LENGTH UINT64_MAX

struct etw_scalar {
    enum etw_type type;
    enum etw_meaning meaning;
    uint64_t length; /* as in struct etw_field, or ETW_NO_LENGTH */
    uint8_t pointer_size;
};

/* The cursor fails if it is not all there. The characters of a string are added to `texts`. */
struct value etw_scalar_take(struct cursor *cursor, struct etw_scalar scalar, struct buffer *texts);
