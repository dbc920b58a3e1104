/* Values as KQL writes them. Each reader takes the whole text, and gives null for anything else.
 * The writer is query_add_value. */
#pragma once
#include "model/value.h"

/* A long (-12, 0x1F) or else a real (1.5, 1e3, nan, -inf). */
struct value literal_number(struct text text);
/* A number and its unit: 90s, 1.5h, 2days. */
struct value literal_span_with_unit(struct text text);
/* What may stand in the brackets of bool(…), long(…), real(…), datetime(…) or timespan(…). */
struct value literal_read(struct text text, enum value_type type);
