/* Gives meaning to the tree of an expression: finds its columns, fields and functions. */
#include "base/nearest.h"
#include "query/compiler.h"
#include "query/scalar.h"

enum { MAX_SHIFT = 10000 };

static const struct expr *apply_to_two(struct compiler *compiler, const struct node *node,
                                       const char *name, const struct expr *a, const struct expr *b)
{
    return typing_apply(compiler, node, function_find(text_from(name)),
                        (const struct expr *[]){a, b}, 2);
}

bool bind_check_count(struct compiler *compiler, const struct node *call, size_t least, size_t most)
{
    size_t bound = call->arg_count < least ? least : most;
    const char *kind = call->arg_count < least ? "at least " : "at most ";

    if (call->arg_count >= least && call->arg_count <= most)
        return true;
    if (call->kind == NODE_OPERATOR)
        return mistake(&compiler->mistakes, call->name_at, "'%.*s' wants %s in its brackets",
                       TEXT_ARGS(call->name_at), most == ANY_COUNT ? "values" : "low .. high");
    return mistake(&compiler->mistakes, call->name_at, "'%.*s' takes %s%zu argument%s",
                   TEXT_ARGS(call->name), least == most ? "" : kind, bound, bound == 1 ? "" : "s");
}

bool bind_constant(struct compiler *compiler, const struct node *node, enum value_type type,
                   const char *what, struct value *value)
{
    const struct expr *expr = bind_node(compiler, node);

    if (!expr)
        return false;
    *value = expr->type == VALUE_LONG && type == VALUE_REAL ? scalar_convert(expr->constant, type)
                                                            : expr->constant;
    if (expr->kind != EXPR_CONSTANT || value->type != type ||
        (scalar_is_number(type) && !(scalar_real(*value) >= 0)))
        return mistake(&compiler->mistakes, node->at, "expected %s", what);
    return true;
}

/* For what is used twice, and should be computed once. */
static const struct expr *bind_shared(struct compiler *compiler, const struct node *node)
{
    const struct expr *expr = bind_node(compiler, node);

    return expr && expr->kind == EXPR_CALL ? typing_slot(compiler, compiler_compute(compiler, expr))
                                           : expr;
}

static const struct expr *bind_between(struct compiler *compiler, const struct node *node)
{
    if (!bind_check_count(compiler, node, 3, 3))
        return NULL;

    const struct expr *value = bind_shared(compiler, node->args[0]);
    const struct expr *low = bind_shared(compiler, node->args[1]);
    const struct expr *high = bind_node(compiler, node->args[2]);

    if (low && high && low->type == VALUE_DATETIME && high->type == VALUE_TIMESPAN)
        high = apply_to_two(compiler, node, "+", low, high);
    low = apply_to_two(compiler, node, ">=", value, low);
    high = apply_to_two(compiler, node, "<=", value, high);
    return apply_to_two(compiler, node, "and", low, high);
}

/* next(value[, rows[, default]]) and prev() are a step of their own. */
static const struct expr *bind_shift(struct compiler *compiler, const struct node *node)
{
    struct value offset = value_long(1);
    struct key *keys = ARENA_NEW(&compiler->query->arena, struct key, 2);

    if (!compiler->is_ordered)
        mistake_format(&compiler->mistakes, node->name_at,
                       "'%.*s' needs rows in order: put 'order by' or 'serialize' before it",
                       TEXT_ARGS(node->name));
    if (!keys || !compiler->is_ordered || !bind_check_count(compiler, node, 1, 3) ||
        (node->arg_count > 1 &&
         !bind_constant(compiler, node->args[1], VALUE_LONG, "a number of rows", &offset)))
        return NULL;
    if (offset.integer > MAX_SHIFT) {
        mistake_format(&compiler->mistakes, node->args[1]->at,
                       "this is further than the limit of %d rows", MAX_SHIFT);
        return NULL;
    }

    const struct expr *args[2] = {bind_node(compiler, node->args[0])};
    if (!args[0])
        return NULL;

    enum value_type type = args[0]->type;
    args[1] = node->arg_count > 2
                  ? bind_node(compiler, node->args[2])
                  : typing_constant(compiler, type,
                                    type == VALUE_STRING ? value_string(TEXT_OF("")) : SCALAR_NULL);
    if (!args[1] ||
        !typing_unite(compiler, node, function_find(TEXT_OF("coalesce")), args, 2, &type))
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        keys[i].slot = compiler_compute(compiler, args[i]);
        if (keys[i].slot == NO_SLOT)
            return NULL;
    }

    bool is_next = text_is(node->name, "next");
    size_t slot = compiler_add_slot(
        compiler, (struct slot){type, compiler_role_of(compiler->query, args[0])});
    compiler->holds_rows |= is_next;
    if (!compiler_add_step(
            compiler,
            (struct step){STEP_SHIFT, slot, is_next ? offset.integer : -offset.integer, keys, 2}))
        return NULL;
    return typing_slot(compiler, slot);
}

static void reject_function(struct compiler *compiler, const struct node *node)
{
    struct nearest nearest = {.typed = node->name};

    if (aggregate_find(node->name) || text_is(node->name, "percentiles")) {
        mistake_format(&compiler->mistakes, node->name_at,
                       "'%.*s' is an aggregate: it belongs in 'summarize', before 'by' and in no "
                       "other aggregate",
                       TEXT_ARGS(node->name));
        return;
    }
    for (const struct aggregate *aggregate = aggregates; aggregate->name; aggregate++)
        nearest_offer(&nearest, text_from(aggregate->name));
    nearest_offer(&nearest, function_nearest(node->name));
    nearest_offer(&nearest, TEXT_OF("next"));
    nearest_offer(&nearest, TEXT_OF("prev"));
    mistake_name(&compiler->mistakes, node->name_at, NAME_OF_FUNCTION, node->name, nearest.name);
}

static const struct expr *bind_call(struct compiler *compiler, const struct node *node)
{
    const struct function *function = function_find(node->name);

    if (node->kind == NODE_OPERATOR && text_is(node->name, "between"))
        return bind_between(compiler, node);
    if (word_is_listed(node->name, "next prev"))
        return bind_shift(compiler, node);
    if (!function) {
        reject_function(compiler, node);
        return NULL;
    }
    if (!bind_check_count(compiler, node, function->min_args, function->max_args))
        return NULL;
    if (function->takes[0] == '?' && node->arg_count % 2 == 0) {
        mistake_format(&compiler->mistakes, node->name_at,
                       "'case' wants a last value, for when no condition holds");
        return NULL;
    }

    const struct expr **args =
        ARENA_NEW(&compiler->workspace.arena, const struct expr *, node->arg_count);
    for (size_t i = 0; args && i < node->arg_count; i++)
        args[i] = bind_node(compiler, node->args[i]);
    return args ? typing_apply(compiler, node, function, args, node->arg_count) : NULL;
}

/* Whether a.b.c names a field, which it does unless `a` is a column that was computed. */
static bool spell_field(struct compiler *compiler, const struct node *node, struct buffer *name)
{
    if (node->kind == NODE_NAME) {
        const struct binding *binding = scope_find(&compiler->scope, node->name);

        buffer_add(name, node->name);
        return !binding || !compiler->query->slots[binding->slot].expr;
    }
    if (node->kind != NODE_MEMBER || !spell_field(compiler, node->args[0], name))
        return false;
    buffer_add_format(name, ".%.*s", TEXT_ARGS(node->name));
    return true;
}

static const struct expr *bind_member(struct compiler *compiler, const struct node *node)
{
    struct buffer *spelling = &compiler->workspace.string;
    bool is_field = compiler->takes_fields && spell_field(compiler, node, spelling);
    struct text name = arena_copy(&compiler->workspace.arena, buffer_text(spelling));

    buffer_truncate(spelling, 0);
    if (is_field)
        return typing_slot(compiler, scope_resolve(compiler, name, node->at));

    const struct expr *args[2] = {bind_node(compiler, node->args[0])};
    if (args[0] && args[0]->type != VALUE_LABELS) {
        mistake_format(&compiler->mistakes, node->at,
                       "looking into this is unsupported: only labels have keys, and a field of an "
                       "event is named whole, as a.b");
        return NULL;
    }
    if (node->kind == NODE_MEMBER)
        args[1] = typing_constant(compiler, VALUE_STRING, value_string(node->name));
    else
        args[1] = typing_argument(compiler, bind_node(compiler, node->args[1]), 's', node->name,
                                  node->args[1]->at);
    return typing_call(compiler, function_find(TEXT_OF("label of")), TYPE_DYNAMIC, args, 2);
}

const struct expr *bind_node(struct compiler *compiler, const struct node *node)
{
    if (!node || compiler->mistakes.has_one)
        return NULL;
    if (node->meaning)
        return node->meaning;
    switch (node->kind) {
    case NODE_LITERAL:
        return typing_constant(compiler, node->type, node->value);
    case NODE_NAME:
        return typing_slot(compiler, scope_resolve(compiler, node->name, node->at));
    case NODE_MEMBER:
    case NODE_INDEX:
        return bind_member(compiler, node);
    default:
        return bind_call(compiler, node);
    }
}
