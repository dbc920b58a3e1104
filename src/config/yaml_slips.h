/* The everyday slips in YAML, most of them made with counter paths, and what to tell their author.
 * Each function returns that advice, or NULL if it has none. */
#pragma once
#include "base/text.h"

/* For a syntax error: libyaml's words for it, and the line that it is on. */
const char *yaml_slip_in_syntax(const char *problem, struct text line);

/* The rest are valid YAML that means something else than was meant. */
const char *yaml_slip_in_key(struct text key);
/* The value has had its escapes resolved. */
const char *yaml_slip_in_double_quotes(struct text value);
/* For a value without quotes, and the source that follows it. */
const char *yaml_slip_in_plain(struct text value, struct text after);
