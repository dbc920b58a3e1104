/* Runs another program to its end. Blocks. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/* The words end with NULL, and the first is looked for in PATH. What it prints on either stream is
 * added to `output`, as far as that has room. With any status but 0, it is also the error. */
bool command_run(const char *const *words, struct buffer *output, struct error *err);
