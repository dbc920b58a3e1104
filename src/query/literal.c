#include "query/literal.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"
#include "model/frame.h"
#include "query/mistake.h"
#include "query/query.h"
#include "query/scalar.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_SIZE = 400, MAX_DAYS = 106750 };

static const struct {
    const char *names;
    int64_t ns;
} units[] = {
    {"d day days", NS_PER_DAY},
    {"h hr hrs hour hours", NS_PER_HOUR},
    {"m min minute minutes", NS_PER_MINUTE},
    {"s sec second seconds", NS_PER_SECOND},
    {"ms milli millis millisec millisecond milliseconds", NS_PER_MS},
    {"micro micros microsec microsecond microseconds", 1000},
    {"tick ticks", NS_PER_TICK},
    {"nano nanos nanosec nanosecond nanoseconds", 1},
};

static bool starts_with_digit(struct text text)
{
    return text.size > 0 && text.data[0] >= '0' && text.data[0] <= '9';
}

struct value literal_number(struct text text)
{
    char copy[MAX_NUMBER_SIZE];
    size_t size = text.size;
    char *end;
    int64_t integer;

    if (text_to_i64(text, &integer))
        return value_long(integer);
    if (text.size == 0 || text.size >= sizeof copy)
        return SCALAR_NULL;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';

    struct value number = SCALAR_NULL;
    if (!strpbrk(copy, "xX"))
        number = value_real(strtod(copy, &end));
    else if ((text_strip_prefix(&text, "0x") || text_strip_prefix(&text, "0X")) && text.size <= 16)
        number = value_long((int64_t)strtoull(copy, &end, 16));
    return number.type != VALUE_NULL && end == copy + size ? number : SCALAR_NULL;
}

static struct value span_of(struct value number, int64_t unit_ns)
{
    if (number.type == VALUE_NULL || !(fabs(scalar_real(number)) * (double)unit_ns < 0x1p63 - 2048))
        return SCALAR_NULL;
    if (number.type == VALUE_LONG)
        return scalar_of(VALUE_TIMESPAN, number.integer * unit_ns);
    return scalar_truncate(VALUE_TIMESPAN, round(number.real * (double)unit_ns));
}

struct value literal_span_with_unit(struct text text)
{
    size_t size = text.size;

    while (size > 0 && text.data[size - 1] >= 'a' && text.data[size - 1] <= 'z')
        size--;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (word_is_listed(text_skip(text, size), units[i].names))
            return span_of(literal_number(text_trim(text_head(text, size))), units[i].ns);
    }
    return SCALAR_NULL;
}

/* Takes from one to `most` digits. */
static bool take_digits(struct text *rest, size_t most, int *number)
{
    size_t count = 0;

    for (*number = 0; count < most && starts_with_digit(*rest); count++) {
        *number = *number * 10 + (rest->data[0] - '0');
        *rest = text_skip(*rest, 1);
    }
    return count > 0;
}

/* Takes hh:mm[:ss[.fraction]]. */
static bool take_clock(struct text *rest, int64_t *ns)
{
    int hour, minute, second = 0;

    if (!take_digits(rest, 2, &hour) || !text_strip_prefix(rest, ":") ||
        !take_digits(rest, 2, &minute) ||
        (text_strip_prefix(rest, ":") && !take_digits(rest, 2, &second)))
        return false;
    *ns = hour * NS_PER_HOUR + minute * NS_PER_MINUTE + second * NS_PER_SECOND;
    if (text_strip_prefix(rest, ".")) {
        int digit;

        for (int64_t worth = NS_PER_SECOND / 10; take_digits(rest, 1, &digit); worth /= 10)
            *ns += digit * worth;
    }
    return hour < 24 && minute < 60 && second < 60;
}

/* Takes Z, +hh[[:]mm] or nothing. */
static bool take_zone(struct text *rest, int64_t *ahead_ns)
{
    int hours = 0, minutes = 0;

    *rest = text_trim(*rest);
    bool is_behind = text_strip_prefix(rest, "-");
    if (is_behind || text_strip_prefix(rest, "+")) {
        if (!take_digits(rest, 2, &hours))
            return false;
        text_strip_prefix(rest, ":");
        take_digits(rest, 2, &minutes);
    } else if (text_alike(*rest, TEXT_OF("Z")) || text_is(*rest, "UTC") || text_is(*rest, "GMT")) {
        rest->size = 0;
    }
    *ahead_ns = (hours * NS_PER_HOUR + minutes * NS_PER_MINUTE) * (is_behind ? -1 : 1);
    return hours < 24 && minutes < 60;
}

static struct value read_datetime(struct text rest)
{
    struct calendar_date date = {0};
    int64_t day_ns, clock_ns = 0, ahead_ns;

    if (!take_digits(&rest, 4, &date.year) || !text_strip_prefix(&rest, "-") ||
        !take_digits(&rest, 2, &date.month) || !text_strip_prefix(&rest, "-") ||
        !take_digits(&rest, 2, &date.day) || !calendar_time(date, &day_ns))
        return SCALAR_NULL;
    if ((text_strip_prefix(&rest, "T") || text_strip_prefix(&rest, " ")) &&
        !take_clock(&rest, &clock_ns))
        return SCALAR_NULL;
    if (!take_zone(&rest, &ahead_ns) || rest.size > 0)
        return SCALAR_NULL;
    return scalar_of(VALUE_DATETIME, day_ns + clock_ns - ahead_ns);
}

/* 90s, a number of days, or [-][d.]hh:mm[:ss[.fraction]]. */
static struct value read_timespan(struct text rest)
{
    int days = 0;
    int64_t clock_ns;

    if (text_find(rest, ':') == rest.size) {
        struct value span = literal_span_with_unit(rest);

        return span.type != VALUE_NULL ? span : span_of(literal_number(rest), NS_PER_DAY);
    }
    bool is_negative = text_strip_prefix(&rest, "-");
    if (text_find(rest, '.') < text_find(rest, ':') &&
        (!take_digits(&rest, 6, &days) || !text_strip_prefix(&rest, ".")))
        return SCALAR_NULL;
    if (!take_clock(&rest, &clock_ns) || rest.size > 0 || days > MAX_DAYS)
        return SCALAR_NULL;
    return scalar_of(VALUE_TIMESPAN, (days * NS_PER_DAY + clock_ns) * (is_negative ? -1 : 1));
}

struct value literal_read(struct text text, enum value_type type)
{
    if (type == VALUE_DATETIME)
        return read_datetime(text);
    if (type == VALUE_TIMESPAN)
        return read_timespan(text);
    if (type == VALUE_BOOL && text_alike(text, TEXT_OF("true")))
        return scalar_bool(true);
    if (type == VALUE_BOOL && text_alike(text, TEXT_OF("false")))
        return scalar_bool(false);
    return scalar_convert(literal_number(text), type);
}

static void add_real(struct buffer *out, double real)
{
    if (isnan(real)) {
        buffer_add_string(out, "NaN");
    } else if (isinf(real)) {
        buffer_add_string(out, real < 0 ? "-Infinity" : "Infinity");
    } else {
        number_add_exact(out, real);
        if (real == floor(real) && fabs(real) < 1e15)
            buffer_add_string(out, ".0");
    }
}

static void add_datetime(struct buffer *out, int64_t time_ns)
{
    struct calendar_date date = calendar_date(time_ns);
    int64_t fraction_ns = (time_ns % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND;

    buffer_add_format(out, "%04d-%02d-%02dT%02d:%02d:%02d.%07dZ", date.year, date.month, date.day,
                      date.hour, date.minute, date.second, (int)(fraction_ns / NS_PER_TICK));
}

static void add_timespan(struct buffer *out, int64_t span_ns)
{
    int64_t seconds = llabs(span_ns / NS_PER_SECOND);
    int ticks = abs((int)(span_ns % NS_PER_SECOND)) / NS_PER_TICK;

    if (span_ns < 0)
        buffer_add_byte(out, '-');
    if (seconds >= 86400)
        buffer_add_format(out, "%" PRId64 ".", seconds / 86400);
    buffer_add_format(out, "%02d:%02d:%02d", (int)(seconds / 3600 % 24), (int)(seconds / 60 % 60),
                      (int)(seconds % 60));
    if (ticks > 0)
        buffer_add_format(out, ".%07d", ticks);
}

static void add_labels(struct buffer *out, struct text labels)
{
    struct text key, value;

    buffer_add_byte(out, '{');
    for (size_t i = 0; instance_next_label(&labels, &key, &value); i++) {
        buffer_add_string(out, i > 0 ? "," : "");
        json_add_string(out, key);
        buffer_add_byte(out, ':');
        json_add_string(out, value);
    }
    buffer_add_byte(out, '}');
}

void query_add_value(struct buffer *out, struct value value)
{
    switch (value.type) {
    case VALUE_NULL:
        break;
    case VALUE_BOOL:
        buffer_add_string(out, value.integer ? "true" : "false");
        break;
    case VALUE_LONG:
        number_add_i64(out, value.integer);
        break;
    case VALUE_REAL:
        add_real(out, value.real);
        break;
    case VALUE_DATETIME:
        add_datetime(out, value.integer);
        break;
    case VALUE_TIMESPAN:
        add_timespan(out, value.integer);
        break;
    case VALUE_STRING:
        buffer_add(out, value.text);
        break;
    case VALUE_LABELS:
        add_labels(out, value.text);
        break;
    }
}
