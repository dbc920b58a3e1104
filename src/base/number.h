/* Numbers as text, with a dot as the decimal mark. */
#pragma once
#include "base/buffer.h"

void number_add_u64(struct buffer *buffer, uint64_t value);
void number_add_i64(struct buffer *buffer, int64_t value);

/* For the wire and for people, and fast: at least six significant digits and three decimals, less
 * trailing zeros; never an exponent, a plus or "-0". The value must be finite. */
void number_add(struct buffer *buffer, double value);
/* For files: as few digits as read back as the same value, with an exponent where that is very
 * large or small. Valid JSON. The value must be finite. */
void number_add_exact(struct buffer *buffer, double value);
/* As PerfMon writes it: 17 significant digits, less trailing zeros. The value must be finite. */
void number_add_in_full(struct buffer *buffer, double value);
