#include "query/scalar.h"

#include "base/hash.h"
#include "query/literal.h"

#include <math.h>
#include <string.h>

struct value scalar_truncate(enum value_type type, double real)
{
    return real >= -0x1p63 && real < 0x1p63 ? scalar_of(type, (int64_t)real) : SCALAR_NULL;
}

static enum value_type family(enum value_type type)
{
    return type == VALUE_BOOL || type == VALUE_LONG ? VALUE_REAL : type;
}

bool scalar_are_comparable(enum value_type a, enum value_type b)
{
    return family(a) == family(b);
}

static int compare_reals(double a, double b)
{
    if (isnan(a) || isnan(b))
        return !isnan(a) - !isnan(b);
    return (a > b) - (a < b);
}

int scalar_compare(struct value a, struct value b)
{
    if (!scalar_are_comparable(a.type, b.type))
        return family(a.type) < family(b.type) ? -1 : 1;
    if (a.type == VALUE_NULL)
        return 0;
    if (scalar_has_text(a))
        return text_compare(a.text, b.text);
    if (a.type == VALUE_REAL || b.type == VALUE_REAL)
        return compare_reals(scalar_real(a), scalar_real(b));
    return (a.integer > b.integer) - (a.integer < b.integer);
}

/* Eight bytes at a time, where hash_text takes one. */
static uint64_t hash_words(struct text text)
{
    uint64_t hash = hash_pair(VALUE_STRING, text.size);
    uint64_t word;

    for (; text.size >= sizeof word; text = text_skip(text, sizeof word)) {
        memcpy(&word, text.data, sizeof word);
        hash = hash_number(hash ^ word);
    }
    word = 0;
    for (size_t i = 0; i < text.size; i++)
        word = word << 8 | (uint8_t)text.data[i];
    return hash_number(hash ^ word);
}

uint64_t scalar_hash(struct value value)
{
    if (scalar_has_text(value))
        return hash_words(value.text);
    if (value.type == VALUE_REAL) {
        struct value whole = scalar_truncate(VALUE_LONG, value.real);

        if (whole.type == VALUE_LONG && (double)whole.integer == value.real)
            value = whole;
        else if (isnan(value.real))
            value.real = NAN;
    }
    return hash_pair(value.type, value.type == VALUE_NULL ? 0 : (uint64_t)value.integer);
}

static struct value from_ticks(enum value_type type, int64_t ticks)
{
    const int64_t most = INT64_MAX / NS_PER_TICK;
    int64_t origin = type == VALUE_DATETIME ? TICKS_BEFORE_1970 : 0;

    if (ticks < origin - most || ticks > origin + most)
        return SCALAR_NULL;
    return scalar_of(type, (ticks - origin) * NS_PER_TICK);
}

static struct value to_number(struct value value)
{
    switch (value.type) {
    case VALUE_BOOL:
        return value_long(value.integer);
    case VALUE_DATETIME:
        return value_long(value.integer / NS_PER_TICK + TICKS_BEFORE_1970);
    case VALUE_TIMESPAN:
        return value_long(value.integer / NS_PER_TICK);
    case VALUE_STRING:
        return literal_number(text_trim(value.text));
    case VALUE_LABELS:
        return SCALAR_NULL;
    default:
        return value;
    }
}

struct value scalar_convert(struct value value, enum value_type type)
{
    bool is_time = type == VALUE_DATETIME || type == VALUE_TIMESPAN;

    if (value.type == type)
        return value;
    if (value.type == VALUE_STRING && !scalar_is_number(type))
        return literal_read(text_trim(value.text), type);
    if (is_time && !scalar_is_number(value.type))
        return SCALAR_NULL;

    value = to_number(value);
    if (value.type == VALUE_NULL)
        return value;
    if (type == VALUE_BOOL)
        return scalar_bool(scalar_real(value) != 0);
    if (type == VALUE_REAL)
        return value_real(scalar_real(value));
    if (value.type == VALUE_REAL)
        value = scalar_truncate(VALUE_LONG, value.real);
    return is_time && value.type == VALUE_LONG ? from_ticks(type, value.integer) : value;
}

struct value scalar_to_quantity(struct value value)
{
    if (value.type == VALUE_DATETIME || value.type == VALUE_TIMESPAN)
        return value;

    struct value quantity = to_number(value);
    if (value.type == VALUE_STRING && quantity.type == VALUE_NULL)
        quantity = scalar_convert(value, VALUE_DATETIME);
    if (value.type == VALUE_STRING && quantity.type == VALUE_NULL)
        quantity = scalar_convert(value, VALUE_TIMESPAN);
    return quantity;
}
