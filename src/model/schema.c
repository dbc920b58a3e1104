#include "model/schema.h"

uint64_t schema_frequency(const struct counter_def *counter)
{
    return counter->frequency ? counter->frequency : SCHEMA_TICKS_PER_SECOND;
}

const char *schema_unit_name(const struct counter_def *counter)
{
    static const struct {
        const char *amount;
        const char *rate;
    } names[] = {
        [UNIT_NONE] = {"", "/s"},
        [UNIT_BYTES] = {"bytes", "bytes/s"},
        [UNIT_KILOBYTES] = {"KiB", "KiB/s"},
        [UNIT_MEGABYTES] = {"MiB", "MiB/s"},
        [UNIT_SECONDS] = {"s", "s/s"},
        [UNIT_MILLISECONDS] = {"ms", "ms/s"},
        [UNIT_PERCENT] = {"%", "%/s"},
        [UNIT_BITS_PER_SECOND] = {"bits/s", "bits/s/s"},
        [UNIT_MEGAHERTZ] = {"MHz", "MHz/s"},
    };

    switch (counter_type_find(counter->type)->formula) {
    case FORMULA_FRACTION:
    case FORMULA_BUSY:
    case FORMULA_BUSY_INVERSE:
    case FORMULA_MULTI_RATE:
    case FORMULA_MULTI_BUSY:
    case FORMULA_MULTI_INVERSE:
    case FORMULA_SAMPLE_FRACTION:
        return names[UNIT_PERCENT].amount;
    case FORMULA_ELAPSED:
    case FORMULA_AVERAGE_TIME:
        return names[UNIT_SECONDS].amount;
    case FORMULA_RATE:
        return counter->type == COUNTER_TALLY_MEAN ? names[counter->unit].amount
                                                   : names[counter->unit].rate;
    default:
        return names[counter->unit].amount;
    }
}
