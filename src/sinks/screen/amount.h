/* A value in a few characters, with a unit that suits its size: 1.95GiB, 3.2ms, 12.5%. */
#pragma once

#include <stdbool.h>

struct amount_text {
    char string[24]; /* ASCII */
};

/* The unit is one of schema_unit_name's. Its last "/s" is left off unless `shows_rate`. NAN gives
 * "-". */
struct amount_text amount_format(double value, const char *unit, bool shows_rate);
