#include "segment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tacho_segment_name(uint64_t id, char name[SEGMENT_NAME_SIZE])
{
    snprintf(name, SEGMENT_NAME_SIZE, SEGMENT_PREFIX "%016" PRIx64 SEGMENT_SUFFIX, id);
}

bool tacho_segment_id(const char *name, uint64_t *id)
{
    char proper[SEGMENT_NAME_SIZE];

    if (strlen(name) != SEGMENT_NAME_SIZE - 1)
        return false;
    *id = strtoull(name + strlen(SEGMENT_PREFIX), NULL, 16);
    tacho_segment_name(*id, proper);
    return strcmp(name, proper) == 0;
}
