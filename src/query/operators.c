/* Reads an operator, and adds its steps. Each is a row of the table below. */
#include "base/nearest.h"
#include "query/compiler.h"

static bool parse_item(struct compiler *compiler, struct item *item)
{
    item->node = parse_expression(&compiler->lexer);
    if (item->node && item->node->kind == NODE_NAME && lexer_accept(&compiler->lexer, "=")) {
        item->name = item->node;
        item->node = parse_expression(&compiler->lexer);
    }
    return item->node != NULL;
}

bool compile_items(struct compiler *compiler, struct items *items)
{
    do {
        if (!ARENA_GROW(&compiler->workspace.arena, items->items, items->count) ||
            !parse_item(compiler, &items->items[items->count++]))
            return false;
    } while (lexer_accept(&compiler->lexer, ","));
    return true;
}

bool compile_check_end(struct compiler *compiler, const char *advice)
{
    return !compiler->is_endless ||
           mistake(&compiler->mistakes, compiler->operator_at,
                   "this '%.*s' would never finish, since a live stream has no end; %s",
                   TEXT_ARGS(compiler->operator_at), advice);
}

/* Each side of an `and` is a filter of its own, so that each can be pushed down. */
static bool add_filters(struct compiler *compiler, const struct expr *condition)
{
    if (condition && expr_is_call(condition, "and"))
        return add_filters(compiler, condition->args[0]) &&
               add_filters(compiler, condition->args[1]);
    return compiler_add_step(compiler,
                             (struct step){STEP_FILTER, compiler_compute(compiler, condition)});
}

static bool compile_where(struct compiler *compiler)
{
    const struct node *node = parse_expression(&compiler->lexer);

    if (node && lexer_is(&compiler->lexer, "="))
        return lexer_reject(&compiler->lexer, "a comparison");
    return node && add_filters(compiler, typing_argument(compiler, bind_node(compiler, node), 'b',
                                                         compiler->operator_at, node->at));
}

/* Reads a list of columns into compiler->siblings. */
static bool compile_columns(struct compiler *compiler)
{
    struct items list = {0};

    if (!compile_items(compiler, &list))
        return false;
    for (const struct item *item = list.items; item < list.items + list.count; item++) {
        size_t slot = compiler_compute(compiler, bind_node(compiler, item->node));

        if (!scope_add(compiler, &compiler->siblings, item->name, item->node, slot))
            return false;
    }
    return true;
}

static bool compile_project(struct compiler *compiler)
{
    if (!compile_columns(compiler))
        return false;
    compiler->scope = compiler->siblings;
    compiler->takes_fields = false;
    return true;
}

static bool compile_extend(struct compiler *compiler)
{
    if (!compile_columns(compiler))
        return false;
    for (size_t i = 0; i < compiler->siblings.count; i++) {
        const struct binding *binding = &compiler->siblings.bindings[i];

        if (!scope_put(compiler, &compiler->scope, binding->name, binding->slot))
            return false;
    }
    return true;
}

/* Takes the name of a column that is in scope. */
static struct binding *parse_column(struct compiler *compiler)
{
    struct text at = compiler->lexer.token.at, name;

    if (!parse_name(&compiler->lexer, &name)) {
        lexer_reject(&compiler->lexer, "the name of a column");
        return NULL;
    }
    if (lexer_is(&compiler->lexer, "*")) {
        lexer_reject(&compiler->lexer, "a whole name");
        return NULL;
    }
    if (scope_resolve(compiler, name, lexer_since(&compiler->lexer, at)) == NO_SLOT)
        return NULL;
    return scope_find(&compiler->scope, name);
}

static bool compile_project_away(struct compiler *compiler)
{
    struct scope *scope = &compiler->scope;

    do {
        struct binding *binding = parse_column(compiler);

        if (!binding)
            return false;
        for (scope->count--; binding < scope->bindings + scope->count; binding++)
            binding[0] = binding[1];
    } while (lexer_accept(&compiler->lexer, ","));
    return scope->count > 0 || compiler->takes_fields ||
           mistake(&compiler->mistakes, compiler->operator_at, "this leaves no column");
}

static bool compile_project_rename(struct compiler *compiler)
{
    do {
        struct text at = compiler->lexer.token.at, name;

        if (!parse_name(&compiler->lexer, &name))
            return lexer_reject(&compiler->lexer, "a new name");

        struct binding *binding =
            lexer_expect(&compiler->lexer, "=") ? parse_column(compiler) : NULL;
        if (!binding)
            return false;
        if (scope_find(&compiler->scope, name))
            return mistake(&compiler->mistakes, at, "there is a column '%.*s' already",
                           TEXT_ARGS(name));
        binding->name = arena_copy(&compiler->query->arena, name);
    } while (lexer_accept(&compiler->lexer, ","));
    return true;
}

static bool compile_distinct(struct compiler *compiler)
{
    struct step step = {STEP_DISTINCT};

    if (!(!compiler->takes_fields && lexer_accept(&compiler->lexer, "*")) &&
        !compile_project(compiler))
        return false;
    step.key_count = compiler->scope.count;
    step.keys = ARENA_NEW(&compiler->query->arena, struct key, step.key_count);
    for (size_t i = 0; step.keys && i < step.key_count; i++)
        step.keys[i].slot = compiler->scope.bindings[i].slot;
    compiler->is_ordered = false;
    return step.keys && compiler_add_step(compiler, step);
}

static bool parse_count(struct compiler *compiler, int64_t *count)
{
    struct value value;

    if (!bind_constant(compiler, parse_expression(&compiler->lexer), VALUE_LONG, "a number of rows",
                       &value))
        return false;
    *count = value.integer;
    return true;
}

static bool compile_take(struct compiler *compiler)
{
    struct step step = {STEP_TAKE};

    compiler->is_endless = false;
    return parse_count(compiler, &step.count) && compiler_add_step(compiler, step);
}

/* expression [asc|desc] [nulls first|last] */
static bool add_sort_key(struct compiler *compiler, struct step *step)
{
    struct lexer *lexer = &compiler->lexer;
    const struct node *node = parse_expression(lexer);

    if (!node || !ARENA_GROW(&compiler->query->arena, step->keys, step->key_count))
        return false;

    struct key *key = &step->keys[step->key_count++];
    key->slot = compiler_compute(compiler, typing_argument(compiler, bind_node(compiler, node), 'o',
                                                           compiler->operator_at, node->at));
    key->is_descending = lexer_accept(lexer, "desc") || !lexer_accept(lexer, "asc");
    key->has_nulls_first = !key->is_descending;
    if (lexer_accept(lexer, "nulls")) {
        key->has_nulls_first = lexer_accept(lexer, "first");
        if (!key->has_nulls_first && !lexer_accept(lexer, "last"))
            return lexer_reject(lexer, "'first' or 'last'");
    }
    return key->slot != NO_SLOT;
}

static bool add_sort(struct compiler *compiler, int64_t count, bool takes_many_keys)
{
    struct step step = {STEP_SORT, .count = count};

    if (!lexer_expect(&compiler->lexer, "by"))
        return false;
    do {
        if (!add_sort_key(compiler, &step))
            return false;
    } while (takes_many_keys && lexer_accept(&compiler->lexer, ","));
    compiler->is_ordered = true;
    return compile_check_end(compiler, "put a 'take' before it") &&
           compiler_add_step(compiler, step);
}

static bool compile_sort(struct compiler *compiler)
{
    return add_sort(compiler, NO_LIMIT, true);
}

static bool compile_top(struct compiler *compiler)
{
    int64_t count;

    return parse_count(compiler, &count) && add_sort(compiler, count, false);
}

static bool is_at_operator_end(const struct lexer *lexer)
{
    return lexer->token.kind == TOKEN_END || lexer_is(lexer, "|") || lexer_is(lexer, ";");
}

static bool compile_serialize(struct compiler *compiler)
{
    compiler->is_ordered = true;
    return is_at_operator_end(&compiler->lexer) || compile_extend(compiler);
}

static const struct {
    const char *name;
    bool (*compile)(struct compiler *compiler);
} operators[] = {
    {"where", compile_where},
    {"filter", compile_where},
    {"project", compile_project},
    {"project-away", compile_project_away},
    {"project-rename", compile_project_rename},
    {"extend", compile_extend},
    {"summarize", compile_summarize},
    {"count", compile_count},
    {"distinct", compile_distinct},
    {"order", compile_sort},
    {"sort", compile_sort},
    {"top", compile_top},
    {"take", compile_take},
    {"limit", compile_take},
    {"serialize", compile_serialize},
    {"render", compile_render},
};

static bool check_no_hint(struct compiler *compiler)
{
    struct lexer ahead = compiler->lexer;

    if (!lexer_accept(&ahead, "hint") || !lexer_accept(&ahead, "."))
        return true;
    lexer_next(&ahead);
    return !lexer_is(&ahead, "=") ||
           mistake(&compiler->mistakes, compiler->lexer.token.at, "hints are unsupported");
}

bool compile_operator(struct compiler *compiler)
{
    struct lexer *lexer = &compiler->lexer;

    lexer_join_hyphens(lexer);
    compiler->operator_at = lexer->token.at;
    compiler->siblings = compiler->grouped = (struct scope){0};
    if (lexer->token.kind != TOKEN_WORD)
        return lexer_reject(lexer, "an operator");

    struct nearest nearest = {.typed = lexer->token.at};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (lexer_accept(lexer, operators[i].name))
            return check_no_hint(compiler) && operators[i].compile(compiler);
        nearest_offer(&nearest, text_from(operators[i].name));
    }
    return mistake_name(&compiler->mistakes, nearest.typed, NAME_OF_OPERATOR, nearest.typed,
                        nearest.name);
}
