/* Makes expressions: checks their types, converts what is dynamic and folds constants. */
#include "query/compiler.h"
#include "query/scalar.h"

#include <string.h>

#define BIT(type) (1U << (type))
#define NUMBERS (BIT(VALUE_LONG) | BIT(VALUE_REAL))
#define QUANTITIES (NUMBERS | BIT(VALUE_DATETIME) | BIT(VALUE_TIMESPAN))

/* The letters of function.takes. */
static const struct parameter {
    char letter;
    unsigned types;
    const char *conversion; /* of a dynamic argument */
    const char *wanted;
} parameters[] = {
    {'b', BIT(VALUE_BOOL), "tobool", "a bool"},
    {'l', BIT(VALUE_LONG), "tolong", "a long"},
    {'n', NUMBERS, "to quantity", "a number"},
    {'q', QUANTITIES, "to quantity", "a number, a datetime or a timespan"},
    {'p', BIT(VALUE_TIMESPAN), "totimespan", "a timespan"},
    {'s', BIT(VALUE_STRING), "tostring", "a string"},
    {'t', BIT(VALUE_STRING), "tostring"},
    {'o', ~BIT(VALUE_LABELS), NULL, "a value that has an order"},
    {'a', ~0U},
};

static const struct expr *new_expr(struct compiler *compiler, struct expr expr)
{
    struct expr *made = ARENA_TAKE(&compiler->query->arena, struct expr, 1);

    if (made)
        *made = expr;
    return made;
}

const struct expr *typing_constant(struct compiler *compiler, enum value_type type,
                                   struct value value)
{
    return new_expr(compiler,
                    (struct expr){EXPR_CONSTANT, type, arena_keep(&compiler->query->arena, value)});
}

const struct expr *typing_slot(struct compiler *compiler, size_t slot)
{
    if (slot == NO_SLOT)
        return NULL;
    return new_expr(compiler,
                    (struct expr){EXPR_SLOT, compiler->query->slots[slot].type, .slot = slot});
}

const struct expr *typing_call(struct compiler *compiler, const struct function *function,
                               enum value_type type, const struct expr **args, size_t count)
{
    struct expr call = {EXPR_CALL, type, .function = function, .args = args, .arg_count = count};
    bool is_constant = true;

    for (size_t i = 0; i < count; i++) {
        if (!args[i])
            return NULL;
        is_constant &= args[i]->kind == EXPR_CONSTANT;
    }
    if (is_constant)
        return typing_constant(compiler, type,
                               expr_evaluate(&call, NULL, 1, &compiler->workspace).constant);
    call.args = ARENA_TAKE(&compiler->query->arena, const struct expr *, count);
    if (!call.args)
        return NULL;
    for (size_t i = 0; i < count; i++)
        call.args[i] = args[i];
    return new_expr(compiler, call);
}

static const struct expr *convert(struct compiler *compiler, const struct expr *expr,
                                  const char *name)
{
    const struct function *function = function_find(text_from(name));

    return typing_call(compiler, function, (enum value_type)function->gives, &expr, 1);
}

const struct expr *typing_argument(struct compiler *compiler, const struct expr *expr, char takes,
                                   struct text user, struct text at)
{
    const struct parameter *parameter = parameters;

    while (parameter->letter != takes)
        parameter++;
    if (!expr || parameter->types & BIT(expr->type))
        return expr;
    if (expr->type == TYPE_DYNAMIC || !parameter->wanted)
        return convert(compiler, expr, parameter->conversion);
    mistake_format(&compiler->mistakes, at, "'%.*s' wants %s, and this is a %s", TEXT_ARGS(user),
                   parameter->wanted,
                   expr->type == VALUE_LABELS ? "set of labels" : query_type_name(expr->type));
    return NULL;
}

static char letter_of(const struct function *function, size_t position, size_t count)
{
    size_t last = strlen(function->takes) - 1;

    if (function->takes[0] == '?')
        return position % 2 == 0 && position + 1 < count ? 'b' : 'a';
    return function->takes[position < last ? position : last];
}

static bool reject_types(struct compiler *compiler, const struct node *node, enum value_type a,
                         enum value_type b)
{
    if (node->arg_count == 1)
        return mistake(&compiler->mistakes, node->name_at, "'%.*s' does not take a %s",
                       TEXT_ARGS(node->name_at), query_type_name(a));
    return mistake(&compiler->mistakes, node->name_at, "'%.*s' does not take a %s with a %s",
                   TEXT_ARGS(node->name_at), query_type_name(a), query_type_name(b));
}

/* Widens *type to hold values of the other too. */
static bool unite(enum value_type *type, enum value_type other)
{
    if (*type == TYPE_DYNAMIC || other == TYPE_DYNAMIC)
        *type = TYPE_DYNAMIC;
    else if (*type != other && scalar_is_number(*type) && scalar_is_number(other))
        *type = VALUE_REAL;
    else if (*type != other)
        return false;
    return true;
}

bool typing_unite(struct compiler *compiler, const struct node *node,
                  const struct function *function, const struct expr **args, size_t count,
                  enum value_type *type)
{
    *type = args[count - 1]->type;
    for (size_t i = 0; i < count; i++) {
        if (letter_of(function, i, count) == 'a' && !unite(type, args[i]->type))
            return reject_types(compiler, node, args[i]->type, *type);
    }
    for (size_t i = 0; i < count; i++) {
        if (*type == VALUE_REAL && args[i]->type == VALUE_LONG)
            args[i] = convert(compiler, args[i], "toreal");
    }
    return true;
}

static bool type_by_trying(struct compiler *compiler, const struct node *node,
                           const struct function *function, const struct expr **args, size_t count,
                           enum value_type *type)
{
    struct value samples[2]; /* no function with this rule takes more */

    *type = TYPE_DYNAMIC;
    for (size_t i = 0; i < count; i++) {
        if (args[i]->type == TYPE_DYNAMIC)
            return true;
        samples[i] = scalar_convert(
            value_long(TICKS_BEFORE_1970 * (args[i]->type == VALUE_DATETIME) + 1), args[i]->type);
    }
    *type = function->compute(&(struct call){samples, count, function->variant}).type;
    return *type != VALUE_NULL ||
           reject_types(compiler, node, args[0]->type, args[count - 1]->type);
}

static bool check_comparable(struct compiler *compiler, const struct node *node,
                             const struct expr **args, size_t count)
{
    for (size_t i = 1; i < count && args[0]->type != TYPE_DYNAMIC; i++) {
        if (args[i]->type != TYPE_DYNAMIC && !scalar_are_comparable(args[0]->type, args[i]->type))
            return reject_types(compiler, node, args[0]->type, args[i]->type);
    }
    return true;
}

const struct expr *typing_apply(struct compiler *compiler, const struct node *node,
                                const struct function *function, const struct expr **args,
                                size_t count)
{
    enum value_type type = VALUE_BOOL;
    bool fits = true;

    for (size_t i = 0; i < count; i++) {
        args[i] = typing_argument(compiler, args[i], letter_of(function, i, count), node->name_at,
                                  node->args[i]->at);
        if (!args[i])
            return NULL;
    }
    if (function->gives == GIVES_VERDICT)
        fits = check_comparable(compiler, node, args, count);
    else if (function->gives == GIVES_COMMON)
        fits = typing_unite(compiler, node, function, args, count, &type);
    else if (function->gives == GIVES_AS_TRIED)
        fits = type_by_trying(compiler, node, function, args, count, &type);
    else
        type = (enum value_type)function->gives;
    return fits ? typing_call(compiler, function, type, args, count) : NULL;
}
