#include "formats/sheet_time.h"

#include "base/calendar.h"
#include "base/compiler.h"
#include "base/decimal.h"
#include "base/utf8.h"

/* Returns how many digits it took. */
static int take_number(struct text *rest, int max_digits, int *value)
{
    int count = 0;

    for (*value = 0; count < max_digits && rest->size > 0; count++) {
        if (rest->data[0] < '0' || rest->data[0] > '9')
            break;
        *value = *value * 10 + (rest->data[0] - '0');
        *rest = text_skip(*rest, 1);
    }
    return count;
}

/* Takes white space, and any of these. */
static void skip_any(struct text *rest, const char *bytes)
{
    struct text choices = text_from(bytes);

    for (struct text after = *rest; after.size > 0; *rest = after) {
        uint32_t character = utf8_next(&after);

        if (character < 0x80 && character != ' '
                ? text_find(choices, (char)character) == choices.size
                : !utf8_is_space(character))
            return;
    }
}

static bool take_word(struct text *rest, struct text word)
{
    if (!text_alike(text_head(*rest, word.size), word))
        return false;
    *rest = text_skip(*rest, word.size);
    return true;
}

static bool take_month_name(struct text *rest, int *month)
{
    static const char *const names[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};

    for (*month = 1; *month <= (int)COUNT_OF(names); ++*month) {
        struct text name = text_from(names[*month - 1]);

        if (take_word(rest, name) || take_word(rest, text_head(name, 3)))
            return true;
    }
    return false;
}

static bool take_date(struct text *rest, struct sheet_time *time)
{
    for (int i = 0; i < 3; i++) {
        if (i > 0)
            skip_any(rest, "/.-,");

        int digits = take_number(rest, 4, &time->date[i]);
        if (digits == 0 && (i == 2 || !take_month_name(rest, &time->date[i])))
            return false;
        if (time->order != DATE_ORDER_UNKNOWN)
            continue;
        if (i == 0 && digits == 4)
            time->order = DATE_ORDER_YMD;
        else if (digits == 0)
            time->order = i == 0 ? DATE_ORDER_MDY : DATE_ORDER_DMY;
        else if (i == 0 && rest->size > 0 && rest->data[0] == '.')
            time->order = DATE_ORDER_DMY; /* no country has dots and the month first */
    }
    return true;
}

static int64_t take_fraction(struct text *rest)
{
    int64_t ns = 0;
    int digit;

    if (text_strip_prefix(rest, ".") || text_strip_prefix(rest, ",")) {
        for (int64_t unit = NS_PER_SECOND / 10; take_number(rest, 1, &digit); unit /= 10)
            ns += digit * unit;
    }
    return ns;
}

static bool take_half_of_day(struct text *rest, int *hour)
{
    bool is_morning = take_word(rest, TEXT_OF("am")) || take_word(rest, TEXT_OF("a.m."));

    if (!is_morning && !take_word(rest, TEXT_OF("pm")) && !take_word(rest, TEXT_OF("p.m.")))
        return true;
    if (*hour > 12)
        return false;
    *hour = *hour % 12 + (is_morning ? 0 : 12);
    return true;
}

/* Finland and a few others have dots in place of colons. */
static bool take_clock(struct text *rest, struct sheet_time *time)
{
    int hour;
    int minute;
    int second = 0;

    if (take_number(rest, 2, &hour) == 0)
        return false;

    const char *separator = rest->size > 0 && rest->data[0] == '.' ? "." : ":";
    if (!text_strip_prefix(rest, separator) || take_number(rest, 2, &minute) != 2)
        return false;
    time->has_seconds = text_strip_prefix(rest, separator);
    if (time->has_seconds && take_number(rest, 2, &second) != 2)
        return false;
    time->clock_ns = time->has_seconds ? take_fraction(rest) : 0;
    skip_any(rest, "");
    if ((rest->size > 0 && !take_half_of_day(rest, &hour)) || hour > 23 || minute > 59 ||
        second > 59)
        return false;
    time->clock_ns += hour * NS_PER_HOUR + minute * NS_PER_MINUTE + second * NS_PER_SECOND;
    return true;
}

static bool take_offset(struct text *rest, struct sheet_time *time)
{
    int hours;
    int minutes;

    time->has_offset = true;
    if (take_word(rest, TEXT_OF("Z")) || take_word(rest, TEXT_OF("UTC")))
        return true;

    bool is_west = text_strip_prefix(rest, "-");
    if ((!is_west && !text_strip_prefix(rest, "+")) || take_number(rest, 2, &hours) != 2)
        return false;
    text_strip_prefix(rest, ":");
    if (take_number(rest, 2, &minutes) == 1 || hours > 23 || minutes > 59)
        return false;
    time->clock_ns += (is_west ? 1 : -1) * (hours * NS_PER_HOUR + minutes * NS_PER_MINUTE);
    return true;
}

/* A cell that has lost its format shows days since 1899. */
static bool parse_days(struct text text, struct sheet_time *time)
{
    enum { DAY_OF_1970 = 25569, DAY_OF_2100 = 73051 };
    const int64_t ms_per_day = NS_PER_DAY / NS_PER_MS;
    double days;

    if (text.size == 0 ||
        (decimal_read(text, '.', &days) < text.size &&
         decimal_read(text, ',', &days) < text.size) ||
        days < DAY_OF_1970 || days >= DAY_OF_2100)
        return false;

    int64_t half_ms = (int64_t)((days - DAY_OF_1970) * (double)ms_per_day * 2);
    *time = (struct sheet_time){
        {1970, 1, 1}, DATE_ORDER_YMD, (half_ms + 1) / 2 * NS_PER_MS, .has_seconds = true};
    return true;
}

bool sheet_time_parse(struct text text, struct sheet_time *time)
{
    if (parse_days(text, time))
        return true;
    *time = (struct sheet_time){0};
    if (!take_date(&text, time))
        return false;
    skip_any(&text, ".,T");
    if (text.size > 0 && !take_clock(&text, time))
        return false;
    skip_any(&text, "");
    return text.size == 0 || (take_offset(&text, time) && text.size == 0);
}

static bool count_in_order(const struct sheet_time *time, enum date_order order, int64_t *local_ns)
{
    static const struct {
        int year, month, day;
    } places[] = {
        [DATE_ORDER_MDY] = {2, 0, 1}, [DATE_ORDER_DMY] = {2, 1, 0}, [DATE_ORDER_YMD] = {0, 1, 2}};
    struct calendar_date date = {time->date[places[order].year], time->date[places[order].month],
                                 time->date[places[order].day]};

    if (date.year < 100)
        date.year += date.year < 70 ? 2000 : 1900;
    if (!calendar_time(date, local_ns))
        return false;
    *local_ns += time->clock_ns;
    return true;
}

bool sheet_time_count(const struct sheet_time *time, enum date_order order, int64_t *local_ns)
{
    /* 16.11.26 is the year first, if the user says so. */
    bool may_start_with_year = order == DATE_ORDER_YMD && time->date[2] < 100;

    if (time->order != DATE_ORDER_UNKNOWN &&
        !(may_start_with_year && time->order == DATE_ORDER_DMY))
        order = time->order;
    if (order == DATE_ORDER_UNKNOWN)
        return time->date[0] == time->date[1] && count_in_order(time, DATE_ORDER_MDY, local_ns);
    return count_in_order(time, order, local_ns);
}

enum date_order sheet_time_order_of(const struct sheet_time *time)
{
    int64_t ignored;
    bool is_mdy = count_in_order(time, DATE_ORDER_MDY, &ignored);
    bool is_dmy = count_in_order(time, DATE_ORDER_DMY, &ignored);

    if (time->order != DATE_ORDER_UNKNOWN || is_mdy == is_dmy)
        return DATE_ORDER_UNKNOWN;
    return is_mdy ? DATE_ORDER_MDY : DATE_ORDER_DMY;
}
