#include "base/calendar.h"

#include <stdio.h>

enum { EPOCH_YEAR = 1970, LAST_YEAR = 2199, MS_PER_DAY = 24 * 60 * 60 * 1000 };

static bool is_leap(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int days_in_year(int year)
{
    return 365 + is_leap(year);
}

static int days_before(int year)
{
    int past = year - 1;

    return past * 365 + past / 4 - past / 100 + past / 400;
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

static bool is_within(int value, int first, int last)
{
    return value >= first && value <= last;
}

bool calendar_time(struct calendar_date date, int64_t *time_ns)
{
    if (!is_within(date.year, EPOCH_YEAR, LAST_YEAR) || !is_within(date.month, 1, 12) ||
        !is_within(date.day, 1, days_in_month(date.year, date.month)) ||
        !is_within(date.hour, 0, 23) || !is_within(date.minute, 0, 59) ||
        !is_within(date.second, 0, 59) || !is_within(date.millisecond, 0, 999))
        return false;

    int64_t days = days_before(date.year) - days_before(EPOCH_YEAR) + date.day - 1;
    for (int month = 1; month < date.month; month++)
        days += days_in_month(date.year, month);
    int64_t seconds = ((days * 24 + date.hour) * 60 + date.minute) * 60 + date.second;
    *time_ns = seconds * NS_PER_SECOND + date.millisecond * NS_PER_MS;
    return true;
}

bool calendar_from_filetime(uint64_t filetime, int64_t *time_ns)
{
    const uint64_t first = UINT64_C(116444736000000000); /* 1970 */
    const uint64_t end = UINT64_C(189025920000000000);   /* 2200 */

    if (filetime < first || filetime >= end)
        return false;
    *time_ns = (int64_t)(filetime - first) * 100;
    return true;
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

static bool starts_with_digit(struct text text)
{
    return text.size > 0 && text.data[0] >= '0' && text.data[0] <= '9';
}

static bool take_digits(struct text *rest, int count, int *value)
{
    for (*value = 0; count > 0 && starts_with_digit(*rest); count--) {
        *value = *value * 10 + (rest->data[0] - '0');
        *rest = text_skip(*rest, 1);
    }
    return count == 0;
}

static bool take_one_of(struct text *rest, const char *bytes)
{
    struct text choices = text_from(bytes);

    if (rest->size == 0 || text_find(choices, rest->data[0]) == choices.size)
        return false;
    *rest = text_skip(*rest, 1);
    return true;
}

static bool take_fraction(struct text *rest, int64_t *ns)
{
    int digit;

    *ns = 0;
    if (!take_one_of(rest, "."))
        return true;
    if (!starts_with_digit(*rest))
        return false;
    for (int64_t unit = NS_PER_SECOND / 10; take_digits(rest, 1, &digit); unit /= 10)
        *ns += digit * unit;
    return true;
}

static bool take_offset(struct text *rest, int64_t *ns)
{
    int sign = rest->size > 0 && rest->data[0] == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool is_there =
        take_one_of(rest, "Zz") || (take_one_of(rest, "+-") && take_digits(rest, 2, &hours) &&
                                    take_one_of(rest, ":") && take_digits(rest, 2, &minutes));

    *ns = NS_PER_SECOND * sign * (hours * 60 + minutes) * 60;
    return is_there && hours < 24 && minutes < 60;
}

bool calendar_parse_rfc3339(struct text text, int64_t *time_ns)
{
    struct calendar_date date = {0};
    int64_t fraction_ns;
    int64_t offset_ns;

    if (!take_digits(&text, 4, &date.year) || !take_one_of(&text, "-") ||
        !take_digits(&text, 2, &date.month) || !take_one_of(&text, "-") ||
        !take_digits(&text, 2, &date.day) || !take_one_of(&text, "Tt ") ||
        !take_digits(&text, 2, &date.hour) || !take_one_of(&text, ":") ||
        !take_digits(&text, 2, &date.minute) || !take_one_of(&text, ":") ||
        !take_digits(&text, 2, &date.second) || !take_fraction(&text, &fraction_ns) ||
        !take_offset(&text, &offset_ns) || text.size > 0)
        return false;
    /* A count of seconds has no leap seconds. */
    if (date.second == 60) {
        date.second = 59;
        fraction_ns = NS_PER_SECOND - 1;
    }
    if (!calendar_time(date, time_ns))
        return false;
    *time_ns += fraction_ns - offset_ns;
    return true;
}

int64_t calendar_round_down(int64_t time_ns, int64_t step_ns)
{
    return divide_down(time_ns, step_ns) * step_ns;
}
