/* A Windows process's command line, which is one string that the process splits itself. */
#pragma once
#include "base/buffer.h"

/* Adds the argument that follows `option`, which may be in any letter case, with its quoting
 * undone as the C runtime does. False if there is none. */
bool command_line_add_value(struct buffer *value, struct text line, const char *option);
