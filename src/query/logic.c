/* Comparisons and choices, with KQL's rules for null. */
#include "query/function.h"
#include "query/scalar.h"

#include <math.h>

/* How two values compare. A comparison's variant is the set of those that make it true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNLIKE = 8 };

static bool is_nan(struct value value)
{
    return value.type == VALUE_REAL && isnan(value.real);
}

/* Only a dynamic value meets one of another type. Then a string is read as what it is compared
 * with, and a missing value as the empty string. */
static struct value adapt(struct value value, struct value other)
{
    if (value.type == VALUE_NULL && other.type == VALUE_STRING)
        return value_string(TEXT_OF(""));
    if (value.type != VALUE_STRING || other.type == VALUE_NULL || scalar_has_text(other))
        return value;

    struct value read = scalar_is_number(other.type) ? scalar_to_quantity(value)
                                                     : scalar_convert(value, other.type);
    return read.type == VALUE_NULL ? value : read;
}

static struct value verdict(struct value left, struct value right, int wanted)
{
    struct value a = left, b = right;
    bool is_equality = wanted == EQUAL || wanted & UNLIKE;

    if (a.type != b.type) {
        a = adapt(left, right);
        b = adapt(right, left);
    }
    if (a.type == VALUE_NULL || b.type == VALUE_NULL)
        return is_equality && a.type != b.type ? scalar_bool(wanted & UNLIKE) : SCALAR_NULL;
    if (!scalar_are_comparable(a.type, b.type) || is_nan(a) || is_nan(b))
        return scalar_bool(wanted & UNLIKE);

    int order = scalar_compare(a, b);
    if (order == 0)
        return scalar_bool(wanted & EQUAL);
    return scalar_bool(wanted & (order < 0 ? LESS : GREATER));
}

static struct value compare(const struct call *call)
{
    return verdict(call->args[0], call->args[1], call->variant);
}

/* `and` is settled by a false, and `or` by a true, even beside a null. */
static struct value combine(struct value a, struct value b, bool settling)
{
    if ((a.type == VALUE_BOOL && a.integer == settling) ||
        (b.type == VALUE_BOOL && b.integer == settling))
        return scalar_bool(settling);
    return a.type == VALUE_BOOL ? b : a;
}

static struct value connect(const struct call *call)
{
    return combine(call->args[0], call->args[1], call->variant);
}

static struct value invert(const struct call *call)
{
    return call->args[0].type == VALUE_NULL ? SCALAR_NULL : scalar_bool(!call->args[0].integer);
}

static struct value is_in(const struct call *call)
{
    struct value found = scalar_bool(false);

    for (size_t i = 1; i < call->count && !scalar_is_true(found); i++)
        found = combine(found, verdict(call->args[0], call->args[i], EQUAL), true);
    return found;
}

static struct value choose(const struct call *call)
{
    for (size_t i = 0; i + 1 < call->count; i += 2) {
        if (scalar_is_true(call->args[i]))
            return call->args[i + 1];
    }
    return call->args[call->count - 1];
}

static bool is_empty(struct value value)
{
    return value.type == VALUE_NULL || (value.type == VALUE_STRING && value.text.size == 0);
}

static struct value coalesce(const struct call *call)
{
    size_t i = 0;

    while (i + 1 < call->count && is_empty(call->args[i]))
        i++;
    return call->args[i];
}

/* The variant is the sign of the order that wins. */
static struct value extreme(const struct call *call)
{
    struct value best = SCALAR_NULL;

    for (size_t i = 0; i < call->count; i++) {
        struct value value = call->args[i];

        if (best.type == VALUE_NULL ||
            (value.type != VALUE_NULL && (scalar_compare(value, best) > 0) == (call->variant > 0)))
            best = value;
    }
    return best;
}

static struct value test_null(const struct call *call)
{
    return scalar_bool((call->args[0].type == VALUE_NULL) == call->variant);
}

static struct value test_empty(const struct call *call)
{
    return scalar_bool(is_empty(call->args[0]) == call->variant);
}

static struct value test_nan(const struct call *call)
{
    return call->args[0].type == VALUE_NULL ? SCALAR_NULL : scalar_bool(is_nan(call->args[0]));
}

static struct value test_finite(const struct call *call)
{
    struct value value = call->args[0];

    return value.type == VALUE_NULL ? SCALAR_NULL : scalar_bool(isfinite(scalar_real(value)));
}

const struct function logic_functions[] = {
    {"==", 2, 2, "a", GIVES_VERDICT, compare, EQUAL},
    {"!=", 2, 2, "a", GIVES_VERDICT, compare, LESS | GREATER | UNLIKE},
    {"<>", 2, 2, "a", GIVES_VERDICT, compare, LESS | GREATER | UNLIKE},
    {"<", 2, 2, "q", GIVES_VERDICT, compare, LESS},
    {"<=", 2, 2, "q", GIVES_VERDICT, compare, LESS | EQUAL},
    {">", 2, 2, "q", GIVES_VERDICT, compare, GREATER},
    {">=", 2, 2, "q", GIVES_VERDICT, compare, GREATER | EQUAL},
    {"in", 2, ANY_COUNT, "a", GIVES_VERDICT, is_in},
    {"and", 2, 2, "b", GIVES_BOOL, connect, false},
    {"or", 2, 2, "b", GIVES_BOOL, connect, true},
    {"not", 1, 1, "b", GIVES_BOOL, invert},
    {"iff", 3, 3, "?", GIVES_COMMON, choose},
    {"iif", 3, 3, "?", GIVES_COMMON, choose},
    {"case", 3, ANY_COUNT, "?", GIVES_COMMON, choose},
    {"coalesce", 2, ANY_COUNT, "a", GIVES_COMMON, coalesce},
    {"min_of", 2, ANY_COUNT, "a", GIVES_COMMON, extreme, -1},
    {"max_of", 2, ANY_COUNT, "a", GIVES_COMMON, extreme, 1},
    {"isnull", 1, 1, "a", GIVES_BOOL, test_null, true},
    {"isnotnull", 1, 1, "a", GIVES_BOOL, test_null, false},
    {"isempty", 1, 1, "a", GIVES_BOOL, test_empty, true},
    {"isnotempty", 1, 1, "a", GIVES_BOOL, test_empty, false},
    {"isnan", 1, 1, "n", GIVES_BOOL, test_nan},
    {"isfinite", 1, 1, "n", GIVES_BOOL, test_finite},
    {0},
};
