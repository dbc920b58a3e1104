/* Dates and time zones as Windows writes them: SYSTEMTIME and TIME_ZONE_INFORMATION. */
#pragma once
#include "base/bytes.h"

/* As calendar_time. */
bool system_time_take(struct cursor *cursor, int64_t *time_ns);

/* A yearly change of the clocks, by the time that they show before it. */
struct time_zone_change {
    int month;   /* from 1; 0 when the clocks never change */
    int weekday; /* 0 is Sunday */
    int week;    /* from 1; 5 is the last */
    int minute;  /* of the day */
};

/* A bias is UTC minus local time, in minutes. */
struct time_zone {
    int standard_bias, daylight_bias;
    struct time_zone_change to_standard, to_daylight;
};

struct time_zone time_zone_take(struct cursor *cursor);

/* In the hour that comes twice, this is the earlier moment unless that lies before not_before_ns.
 */
int64_t time_zone_to_utc(const struct time_zone *zone, int64_t local_ns, int64_t not_before_ns);
