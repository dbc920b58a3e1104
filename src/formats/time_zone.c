#include "formats/time_zone.h"

#include "base/calendar.h"

enum { MINUTES_PER_DAY = 24 * 60, LAST_WEEK = 5 };

bool system_time_take(struct cursor *cursor, int64_t *time_ns)
{
    struct calendar_date date;

    date.year = cursor_u16(cursor);
    date.month = cursor_u16(cursor);
    cursor_skip(cursor, 2); /* wDayOfWeek */
    date.day = cursor_u16(cursor);
    date.hour = cursor_u16(cursor);
    date.minute = cursor_u16(cursor);
    date.second = cursor_u16(cursor);
    date.millisecond = cursor_u16(cursor);
    return calendar_time(date, time_ns);
}

static int take_bias(struct cursor *cursor)
{
    int32_t bias = (int32_t)cursor_u32(cursor);

    return bias >= -MINUTES_PER_DAY && bias <= MINUTES_PER_DAY ? bias : 0;
}

/* Takes a name, which is skipped, and a SYSTEMTIME. */
static struct time_zone_change take_change(struct cursor *cursor)
{
    enum { NAME_SIZE = 64 };
    struct time_zone_change change;

    cursor_skip(cursor, NAME_SIZE + 2); /* and wYear */
    change.month = cursor_u16(cursor);
    change.weekday = cursor_u16(cursor) % 7;
    change.week = cursor_u16(cursor);
    change.minute = cursor_u16(cursor) % 24 * 60;
    change.minute += cursor_u16(cursor) % 60;
    change.minute += cursor_u16(cursor) > 0; /* midnight is written as 23:59:59.999 */
    cursor_skip(cursor, 2);
    if (change.week < 1 || change.week > LAST_WEEK)
        change.month = 0;
    return change;
}

struct time_zone time_zone_take(struct cursor *cursor)
{
    int bias = take_bias(cursor);
    struct time_zone zone;

    zone.to_standard = take_change(cursor);
    zone.standard_bias = bias + take_bias(cursor);
    zone.to_daylight = take_change(cursor);
    zone.daylight_bias = bias + take_bias(cursor);
    return zone;
}

static bool find_change(struct time_zone_change change, int year, int bias, int64_t *time_ns)
{
    enum { WEEKDAY_OF_1970 = 4 };
    int64_t first_ns;

    if (!calendar_time((struct calendar_date){year, change.month, 1}, &first_ns))
        return false;

    int first_weekday = (int)((first_ns / NS_PER_DAY + WEEKDAY_OF_1970) % 7);
    int days = (change.weekday - first_weekday + 7) % 7 + 7 * (change.week - 1);
    int64_t day_ns = first_ns + days * NS_PER_DAY;
    if (calendar_date(day_ns).month != change.month)
        day_ns -= 7 * NS_PER_DAY;
    *time_ns = day_ns + (change.minute + bias) * NS_PER_MINUTE;
    return true;
}

static bool is_daylight(const struct time_zone *zone, int year, int64_t time_ns)
{
    int64_t start_ns;
    int64_t end_ns;

    if (!find_change(zone->to_daylight, year, zone->standard_bias, &start_ns) ||
        !find_change(zone->to_standard, year, zone->daylight_bias, &end_ns))
        return false;
    /* In the south, summer spans the new year. */
    return start_ns < end_ns ? time_ns >= start_ns && time_ns < end_ns
                             : time_ns >= start_ns || time_ns < end_ns;
}

int64_t time_zone_to_utc(const struct time_zone *zone, int64_t local_ns, int64_t not_before_ns)
{
    int year = calendar_date(local_ns).year;
    int64_t standard_ns = local_ns + zone->standard_bias * NS_PER_MINUTE;
    int64_t daylight_ns = local_ns + zone->daylight_bias * NS_PER_MINUTE;

    if (!is_daylight(zone, year, daylight_ns))
        return standard_ns;
    return daylight_ns < not_before_ns && !is_daylight(zone, year, standard_ns) ? standard_ns
                                                                                : daylight_ns;
}
