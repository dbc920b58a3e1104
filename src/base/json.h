/* Writing JSON. Numbers are number_add_exact's. */
#pragma once
#include "base/buffer.h"

/* Adds any bytes as a string in quotes: valid UTF-8, and free of control characters. */
void json_add_string(struct buffer *out, struct text text);
