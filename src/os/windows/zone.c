#include "os/zone.h"

#include "base/calendar.h"
#include "os/windows/win32.h"

/* Windows finds the rest by the name of the zone's key in the registry. */
static bool rules_for_year(const char *name, int year, TIME_ZONE_INFORMATION *rules)
{
    DYNAMIC_TIME_ZONE_INFORMATION zone = {0};

    if (name && !MultiByteToWideChar(CP_UTF8, 0, name, -1, zone.TimeZoneKeyName,
                                     COUNT_OF(zone.TimeZoneKeyName)))
        return false;
    return GetTimeZoneInformationForYear((USHORT)year, name ? &zone : NULL, rules);
}

bool zone_rules_load(const char *name, struct error *err)
{
    enum { ANY_YEAR = 2020 };
    TIME_ZONE_INFORMATION rules;

    return !name || rules_for_year(name, ANY_YEAR, &rules) ||
           error_set(err,
                     "this system knows no zone '%.80s'; expected UTC, local, an offset such as "
                     "-08:00, or a name from 'tzutil /l' such as \"Pacific Standard Time\"",
                     name);
}

int32_t zone_rules_offset_s(const char *name, int64_t time_ns)
{
    struct calendar_date date = calendar_date(time_ns);
    const SYSTEMTIME utc = {(WORD)date.year,   (WORD)date.month,      0,
                            (WORD)date.day,    (WORD)date.hour,       (WORD)date.minute,
                            (WORD)date.second, (WORD)date.millisecond};
    TIME_ZONE_INFORMATION rules;
    SYSTEMTIME local;
    int64_t local_ns;

    if (!rules_for_year(name, date.year, &rules) ||
        !SystemTimeToTzSpecificLocalTime(&rules, &utc, &local))
        return 0;
    date = (struct calendar_date){local.wYear,   local.wMonth,  local.wDay,         local.wHour,
                                  local.wMinute, local.wSecond, local.wMilliseconds};
    if (!calendar_time(date, &local_ns))
        return 0;
    return (int32_t)((local_ns - calendar_round_down(time_ns, NS_PER_MS)) / NS_PER_SECOND);
}
