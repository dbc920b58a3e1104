/* What a reader asks a counter DLL for: "Global", "Costly", "Foreign HOST", or a list of the
 * indexes of objects' names. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the answer includes the object with this index, which is of this machine and not costly.
 * The query is UTF-16 and ends in NUL; NULL and the empty one mean "Global". */
bool query_wants(const uint16_t *query, uint32_t object_index);
