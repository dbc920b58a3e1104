/* Finds files by names that may have been written on Windows: on any system, either slash
 * separates, a run of them is one, and letter case is forgiven. Every call can block. */
#pragma once
#include "base/buffer.h"

enum { LOCATE_MAX_PATH = 32 << 10 }; /* a limit for the buffers below */

/* Puts the path of the file into `path`, if there is one. An absolute name ignores the folder. */
bool locate_in(struct text folder, const char *name, struct buffer *path);
/* Likewise where PerfTap looks: in the working directory, then in the program's folder. The path
 * is absolute. */
bool locate_as_perftap(const char *name, struct buffer *path);

/* Removes the last name, and the separators before it, from a path; and returns that name. */
struct text locate_strip_name(struct text *path);
