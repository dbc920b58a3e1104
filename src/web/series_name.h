/* How the API names a series. Any thread. */
#pragma once
#include "model/round.h"

/* Whether the path selects the series. */
bool series_name_matches(const struct series *series, struct path path);

/* Adds the members of a JSON object from "path" to "is_total", without braces. If there are paths,
 * "matches" follows, with the positions of those that select the series. */
void series_name_add(struct buffer *json, const struct series *series, const struct path *paths,
                     size_t path_count);
