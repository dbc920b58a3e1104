/* Environment variables in the values of a config. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/* Adds the text with each ${NAME} replaced by that variable, and each $${ by ${. Any other $ stays,
 * and so does whatever a variable holds. Fails on a variable that is not set. */
bool variables_expand(struct text text, struct buffer *expanded, struct error *err);
