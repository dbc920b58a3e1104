#include "sinks/delivery/pause.h"

#include "base/calendar.h"
#include "base/compiler.h"

static uint64_t back_off(uint64_t pause_ms, uint64_t longest_ms, unsigned tries, uint64_t chance)
{
    for (; tries > 1 && pause_ms < longest_ms; tries--)
        pause_ms *= 2;
    if (pause_ms > longest_ms)
        pause_ms = longest_ms;
    return pause_ms - chance % (pause_ms / 2);
}

uint64_t pause_after_failures(unsigned failures, uint64_t chance)
{
    return back_off(PAUSE_FIRST_MS, PAUSE_LONGEST_MS, failures, chance);
}

uint64_t pause_after_throttling(unsigned times, uint64_t chance)
{
    return back_off(PAUSE_FIRST_THROTTLED_MS, PAUSE_LONGEST_THROTTLED_MS, times, chance);
}

static bool take_number(struct text *rest, char end, int *number)
{
    struct text digits;
    uint64_t value;

    if (!text_next_part(rest, end, &digits) || digits.size > 4 || !text_to_u64(digits, &value))
        return false;
    *number = (int)value;
    return true;
}

static bool take_month(struct text *rest, int *month)
{
    static const char *const names[] = {"Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ",
                                        "Jul ", "Aug ", "Sep ", "Oct ", "Nov ", "Dec "};

    for (*month = 1; *month <= (int)COUNT_OF(names); ++*month) {
        if (text_strip_prefix(rest, names[*month - 1]))
            return true;
    }
    return false;
}

/* Sun, 06 Nov 1994 08:49:37 GMT */
static bool parse_date(struct text text, int64_t *time_ns)
{
    struct calendar_date date = {0};
    struct text weekday;

    return text_next_part(&text, ' ', &weekday) && take_number(&text, ' ', &date.day) &&
           take_month(&text, &date.month) && take_number(&text, ' ', &date.year) &&
           take_number(&text, ':', &date.hour) && take_number(&text, ':', &date.minute) &&
           take_number(&text, ' ', &date.second) && text_is(text, "GMT") &&
           calendar_time(date, time_ns);
}

uint64_t pause_asked_for(struct text retry_after, int64_t now_ns)
{
    uint64_t seconds = 0;
    int64_t time_ns;

    if (parse_date(retry_after, &time_ns) && time_ns > now_ns)
        seconds = (uint64_t)((time_ns - now_ns + NS_PER_SECOND - 1) / NS_PER_SECOND);
    else if (!text_to_u64(retry_after, &seconds))
        return 0;
    return seconds < PAUSE_LONGEST_ASKED_MS / 1000 ? seconds * 1000 : PAUSE_LONGEST_ASKED_MS;
}
