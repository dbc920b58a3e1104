/* Functions of numbers and times. Longs wrap around, as KQL's do; a time that would is null. */
#include "base/calendar.h"
#include "query/function.h"
#include "query/scalar.h"

#include <math.h>

enum { MAX_DIGITS = 308 };

static bool are_numbers(struct value a, struct value b)
{
    return scalar_is_number(a.type) && scalar_is_number(b.type);
}

static bool are(struct value a, struct value b, enum value_type type)
{
    return a.type == type && b.type == type;
}

static bool is_time(struct value value)
{
    return value.type == VALUE_DATETIME || value.type == VALUE_TIMESPAN;
}

static struct value wrapped(uint64_t bits)
{
    return value_long((int64_t)bits);
}

static struct value add_times(enum value_type type, int64_t a, int64_t b)
{
    return (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) ? SCALAR_NULL : scalar_of(type, a + b);
}

struct value arithmetic_add(struct value a, struct value b)
{
    if (are(a, b, VALUE_LONG))
        return wrapped((uint64_t)a.integer + (uint64_t)b.integer);
    if (are_numbers(a, b))
        return value_real(scalar_real(a) + scalar_real(b));
    if (!is_time(a) || !is_time(b) || are(a, b, VALUE_DATETIME))
        return SCALAR_NULL;
    return add_times(a.type == b.type ? VALUE_TIMESPAN : VALUE_DATETIME, a.integer, b.integer);
}

static struct value negated(struct value value)
{
    if (value.type == VALUE_REAL)
        return value_real(-value.real);
    if (value.type == VALUE_LONG || value.type == VALUE_TIMESPAN)
        return scalar_of(value.type, (int64_t)(0 - (uint64_t)value.integer));
    return SCALAR_NULL;
}

static struct value add(const struct call *call)
{
    return arithmetic_add(call->args[0], call->args[1]);
}

static struct value subtract(const struct call *call)
{
    struct value a = call->args[0], b = call->args[1];

    if (are(a, b, VALUE_DATETIME))
        a.type = b.type = VALUE_TIMESPAN;
    return arithmetic_add(a, negated(b));
}

static struct value negate(const struct call *call)
{
    return negated(call->args[0]);
}

static struct value multiply(const struct call *call)
{
    bool is_swapped = call->args[1].type == VALUE_TIMESPAN;
    struct value a = call->args[is_swapped], b = call->args[!is_swapped];

    if (are(a, b, VALUE_LONG))
        return wrapped((uint64_t)a.integer * (uint64_t)b.integer);
    if (are_numbers(a, b))
        return value_real(scalar_real(a) * scalar_real(b));
    if (a.type != VALUE_TIMESPAN || !scalar_is_number(b.type))
        return SCALAR_NULL;

    struct value span = scalar_truncate(VALUE_TIMESPAN, round(scalar_real(a) * scalar_real(b)));
    if (span.type != VALUE_NULL && b.type == VALUE_LONG)
        span.integer = (int64_t)((uint64_t)a.integer * (uint64_t)b.integer); /* exactly */
    return span;
}

static struct value divide(const struct call *call)
{
    struct value a = call->args[0], b = call->args[1];

    if ((a.type == VALUE_LONG || a.type == VALUE_TIMESPAN) && b.type == VALUE_LONG) {
        if (b.integer == 0)
            return SCALAR_NULL;
        return b.integer == -1 ? negated(a) : scalar_of(a.type, a.integer / b.integer);
    }
    if (are_numbers(a, b) || are(a, b, VALUE_TIMESPAN))
        return value_real(scalar_real(a) / scalar_real(b));
    if (a.type == VALUE_TIMESPAN && b.type == VALUE_REAL)
        return scalar_truncate(VALUE_TIMESPAN, round(scalar_real(a) / b.real));
    return SCALAR_NULL;
}

/* Never negative. The divisor is not 0. */
static int64_t remainder_of(int64_t a, int64_t b)
{
    int64_t rest = b == -1 ? 0 : a % b;

    if (rest >= 0)
        return rest;
    return b > 0 ? rest + b : rest - b;
}

/* How far a time is into its bin. */
static int64_t time_into_bin(int64_t time_ns, int64_t size_ns)
{
    int64_t ticks = size_ns % NS_PER_TICK == 0 ? size_ns / NS_PER_TICK : 1;
    uint64_t phase_ns = (uint64_t)(TICKS_BEFORE_1970 % ticks * NS_PER_TICK);

    return (int64_t)(((uint64_t)remainder_of(time_ns, size_ns) + phase_ns) % (uint64_t)size_ns);
}

static struct value modulo(const struct call *call)
{
    struct value a = call->args[0], b = call->args[1];

    if (are(a, b, VALUE_LONG) || are(a, b, VALUE_TIMESPAN))
        return b.integer ? scalar_of(a.type, remainder_of(a.integer, b.integer)) : SCALAR_NULL;
    if (a.type == VALUE_DATETIME && b.type == VALUE_TIMESPAN && b.integer > 0)
        return scalar_of(VALUE_TIMESPAN, time_into_bin(a.integer, b.integer));
    if (!are_numbers(a, b))
        return SCALAR_NULL;

    double rest = fmod(scalar_real(a), scalar_real(b));
    return value_real(rest < 0 ? rest + fabs(scalar_real(b)) : rest);
}

int64_t arithmetic_bin_time(int64_t time_ns, int64_t size_ns)
{
    int64_t into_ns = time_into_bin(time_ns, size_ns);

    return time_ns < INT64_MIN + into_ns ? INT64_MIN : time_ns - into_ns;
}

static struct value bin(const struct call *call)
{
    struct value a = call->args[0], size = call->args[1];

    if (size.type == VALUE_NULL || !(scalar_real(size) > 0))
        return SCALAR_NULL;
    if (a.type == VALUE_DATETIME && size.type == VALUE_TIMESPAN)
        return scalar_of(VALUE_DATETIME, arithmetic_bin_time(a.integer, size.integer));
    if (are(a, size, VALUE_LONG) || are(a, size, VALUE_TIMESPAN))
        return add_times(a.type, a.integer, -remainder_of(a.integer, size.integer));
    if (are_numbers(a, size))
        return value_real(floor(scalar_real(a) / scalar_real(size)) * scalar_real(size));
    return SCALAR_NULL;
}

static bool is_in_bin(int64_t time_ns, int64_t start_ns, int64_t size_ns)
{
    return time_ns > start_ns && (uint64_t)time_ns - (uint64_t)start_ns < (uint64_t)size_ns;
}

/* Times come in order, so few need a division, and often a whole batch is in one bin. */
static bool bin_column(const struct column *args, size_t rows, struct arena *arena,
                       struct column *result)
{
    if (args[0].form != COLUMN_INTEGERS || args[0].constant.type != VALUE_DATETIME ||
        args[1].form != COLUMN_CONSTANT || args[1].constant.type != VALUE_TIMESPAN ||
        args[1].constant.integer <= 0)
        return false;

    const int64_t *times = args[0].integers;
    int64_t size_ns = args[1].constant.integer;
    int64_t *starts = ARENA_TAKE(arena, int64_t, rows);
    int64_t start_ns = arithmetic_bin_time(times[0], size_ns);
    bool is_one_bin = true;

    if (!starts)
        return false;
    for (size_t row = 0; row < rows; row++) {
        if (!is_in_bin(times[row], start_ns, size_ns)) {
            int64_t next_ns = arithmetic_bin_time(times[row], size_ns);

            is_one_bin &= next_ns == start_ns;
            start_ns = next_ns;
        }
        starts[row] = start_ns;
    }
    *result = is_one_bin ? column_constant(scalar_of(VALUE_DATETIME, start_ns))
                         : column_integers(VALUE_DATETIME, starts);
    return true;
}

static struct value absolute(const struct call *call)
{
    struct value value = call->args[0];

    if (value.type == VALUE_NULL || value.type == VALUE_DATETIME)
        return SCALAR_NULL;
    return signbit(scalar_real(value)) ? negated(value) : value;
}

static struct value round_to_digits(const struct call *call)
{
    struct value value = call->args[0];
    struct value digits = call->count > 1 ? call->args[1] : value_long(0);

    if (!are_numbers(value, digits) || fabs(scalar_real(digits)) > MAX_DIGITS)
        return SCALAR_NULL;
    if (value.type == VALUE_LONG && digits.integer >= 0)
        return value;

    double real = scalar_real(value), scale = pow(10, fabs(scalar_real(digits)));
    if (digits.integer < 0)
        real = round(real / scale) * scale;
    else if (fabs(real * scale) < 0x1p52)
        real = round(real * scale) / scale;
    return scalar_convert(value_real(real), value.type);
}

static struct value ceiling(const struct call *call)
{
    struct value value = call->args[0];

    if (value.type == VALUE_REAL)
        return value_real(ceil(value.real));
    return value.type == VALUE_LONG ? value : SCALAR_NULL;
}

enum { SQRT, EXP, LOG, LOG2, LOG10 };

static struct value of_real(const struct call *call)
{
    static double (*const functions[])(double) = {sqrt, exp, log, log2, log10};

    if (!scalar_is_number(call->args[0].type))
        return SCALAR_NULL;
    return value_real(functions[call->variant](scalar_real(call->args[0])));
}

static struct value power(const struct call *call)
{
    if (!are_numbers(call->args[0], call->args[1]))
        return SCALAR_NULL;
    return value_real(pow(scalar_real(call->args[0]), scalar_real(call->args[1])));
}

/* The variant is the sign of the offset. */
static struct value from_now(const struct call *call)
{
    struct value now = scalar_of(VALUE_DATETIME, call->workspace->now_ns);

    if (call->count == 0)
        return now;
    return arithmetic_add(now, call->variant < 0 ? negated(call->args[0]) : call->args[0]);
}

static struct value convert(const struct call *call)
{
    return scalar_convert(call->args[0], (enum value_type)call->variant);
}

static struct value to_int(const struct call *call)
{
    struct value value = scalar_convert(call->args[0], VALUE_LONG);

    return value.integer >= INT32_MIN && value.integer <= INT32_MAX ? value : SCALAR_NULL;
}

static struct value to_quantity(const struct call *call)
{
    return scalar_to_quantity(call->args[0]);
}

const struct function arithmetic_functions[] = {
    {"+", 2, 2, "q", GIVES_AS_TRIED, add},
    {"-", 2, 2, "q", GIVES_AS_TRIED, subtract},
    {"*", 2, 2, "q", GIVES_AS_TRIED, multiply},
    {"/", 2, 2, "q", GIVES_AS_TRIED, divide},
    {"%", 2, 2, "q", GIVES_AS_TRIED, modulo},
    {"unary -", 1, 1, "q", GIVES_AS_TRIED, negate},
    {"bin", 2, 2, "q", GIVES_AS_TRIED, bin, 0, NAMED_AS_ARGUMENT, bin_column},
    {"floor", 2, 2, "q", GIVES_AS_TRIED, bin, 0, NAMED_AS_ARGUMENT, bin_column},
    {"abs", 1, 1, "q", GIVES_AS_TRIED, absolute, 0, NAMED_AS_ARGUMENT},
    {"round", 1, 2, "nl", GIVES_AS_TRIED, round_to_digits, 0, NAMED_AS_ARGUMENT},
    {"ceiling", 1, 1, "n", GIVES_AS_TRIED, ceiling, 0, NAMED_AS_ARGUMENT},
    {"sqrt", 1, 1, "n", GIVES_REAL, of_real, SQRT, NAMED_AS_ARGUMENT},
    {"exp", 1, 1, "n", GIVES_REAL, of_real, EXP, NAMED_AS_ARGUMENT},
    {"log", 1, 1, "n", GIVES_REAL, of_real, LOG, NAMED_AS_ARGUMENT},
    {"log2", 1, 1, "n", GIVES_REAL, of_real, LOG2, NAMED_AS_ARGUMENT},
    {"log10", 1, 1, "n", GIVES_REAL, of_real, LOG10, NAMED_AS_ARGUMENT},
    {"pow", 2, 2, "n", GIVES_REAL, power, 0, NAMED_AS_ARGUMENT},
    {"now", 0, 1, "p", GIVES_DATETIME, from_now, 1},
    {"ago", 1, 1, "p", GIVES_DATETIME, from_now, -1},
    {"tobool", 1, 1, "a", GIVES_BOOL, convert, VALUE_BOOL, NAMED_AS_ARGUMENT},
    {"toboolean", 1, 1, "a", GIVES_BOOL, convert, VALUE_BOOL, NAMED_AS_ARGUMENT},
    {"toint", 1, 1, "a", GIVES_LONG, to_int, 0, NAMED_AS_ARGUMENT},
    {"tolong", 1, 1, "a", GIVES_LONG, convert, VALUE_LONG, NAMED_AS_ARGUMENT},
    {"toreal", 1, 1, "a", GIVES_REAL, convert, VALUE_REAL, NAMED_AS_ARGUMENT},
    {"todouble", 1, 1, "a", GIVES_REAL, convert, VALUE_REAL, NAMED_AS_ARGUMENT},
    {"todatetime", 1, 1, "a", GIVES_DATETIME, convert, VALUE_DATETIME, NAMED_AS_ARGUMENT},
    {"totimespan", 1, 1, "a", GIVES_TIMESPAN, convert, VALUE_TIMESPAN, NAMED_AS_ARGUMENT},
    {"to quantity", 1, 1, "a", GIVES_DYNAMIC, to_quantity},
    {0},
};
