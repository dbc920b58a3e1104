#include "base/calendar.h"

#include <stdbool.h>
#include <stdio.h>

enum { EPOCH_YEAR = 1970, MS_PER_DAY = 24 * 60 * 60 * 1000 };

static bool is_leap(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int days_in_year(int year)
{
    return 365 + is_leap(year);
}

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    return days[month - 1] + (month == 2 && is_leap(year));
}

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

struct calendar_date calendar_date(int64_t time_ns)
{
    int64_t time_ms = divide_down(time_ns, NS_PER_MS);
    int days = (int)divide_down(time_ms, MS_PER_DAY);
    int ms = (int)(time_ms - (int64_t)days * MS_PER_DAY);
    struct calendar_date date = {.year = EPOCH_YEAR, .month = 1};

    while (days < 0)
        days += days_in_year(--date.year);
    while (days >= days_in_year(date.year))
        days -= days_in_year(date.year++);
    while (date.month < 12 && days >= days_in_month(date.year, date.month))
        days -= days_in_month(date.year, date.month++);
    date.day = days + 1;
    date.hour = ms / 3600000;
    date.minute = ms / 60000 % 60;
    date.second = ms / 1000 % 60;
    date.millisecond = ms % 1000;
    return date;
}

struct calendar_text calendar_rfc3339(int64_t time_ns)
{
    struct calendar_date date = calendar_date(time_ns);
    struct calendar_text text;

    if (snprintf(text.string, sizeof text.string, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", date.year,
                 date.month, date.day, date.hour, date.minute, date.second, date.millisecond) < 0)
        text.string[0] = '\0';
    return text;
}
