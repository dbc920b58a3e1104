/* Waiting for a pipe or a terminal without reading it. Any thread. */
#pragma once

#include <stdbool.h>

/* Whether a read of the descriptor would return at once, now or within that time. The end and an
 * error count too, as does any file on a disk. */
bool pipe_wait(int descriptor, unsigned wait_ms);
