/* Anyone's text in a number of a terminal's columns. A control character becomes `?`, as does all
 * but ASCII without UTF-8. Each returns how many columns it took, which is no more than it had. */
#pragma once
#include "model/path.h"

/* What is too long loses its middle. */
size_t fit_text(struct buffer *out, struct text text, size_t columns, bool has_utf8);
/* Each long part loses its middle, and the object first, so that rows still differ. */
size_t fit_path(struct buffer *out, struct path path, size_t columns, bool has_utf8);
/* How many columns all of it would take. */
size_t fit_path_width(struct path path, bool has_utf8);
