/* The names of columns: finding them, and making them up as KQL does. */
#include "base/nearest.h"
#include "base/number.h"
#include "query/compiler.h"

struct binding *scope_find(const struct scope *scope, struct text name)
{
    for (size_t i = 0; i < scope->count; i++) {
        if (text_equal(scope->bindings[i].name, name))
            return &scope->bindings[i];
    }
    return NULL;
}

bool scope_put(struct compiler *compiler, struct scope *scope, struct text name, size_t slot)
{
    struct arena *arena = &compiler->query->arena;
    struct binding *binding = scope_find(scope, name);

    if (slot == NO_SLOT)
        return false;
    if (!binding) {
        if (scope->count == QUERY_MAX_COLUMNS)
            return mistake(&compiler->mistakes, compiler->operator_at,
                           "the query has more columns than the limit of %d", QUERY_MAX_COLUMNS);
        if (!ARENA_GROW(arena, scope->bindings, scope->count))
            return false;
        binding = &scope->bindings[scope->count++];
        binding->name = arena_copy(arena, name);
    }
    binding->slot = slot;
    return true;
}

static size_t add_field(struct compiler *compiler, struct scope *fields, struct text name)
{
    size_t slot = compiler_add_slot(compiler, (struct slot){TYPE_DYNAMIC});

    if (!scope_put(compiler, fields, name, slot) ||
        !scope_put(compiler, &compiler->scope, name, slot))
        return NO_SLOT;
    compiler->query->fields = fields->bindings;
    compiler->query->field_count = fields->count;
    return slot;
}

size_t scope_resolve(struct compiler *compiler, struct text name, struct text at)
{
    struct scope fields = {compiler->query->fields, compiler->query->field_count};
    const struct binding *binding = scope_find(&compiler->scope, name);
    struct nearest nearest = {.typed = name};

    if (!binding)
        binding = scope_find(&compiler->siblings, name);
    if (binding)
        return binding->slot;
    if (text_is(at, "null")) {
        mistake_format(
            &compiler->mistakes, at,
            "KQL has no plain null: write isnull(…), or a null of a type, as long(null)");
        return NO_SLOT;
    }
    if (compiler->takes_fields && !scope_find(&fields, name))
        return add_field(compiler, &fields, name);
    if (scope_find(&compiler->grouped, name)) {
        mistake_format(&compiler->mistakes, at, "'%.*s' must be in an aggregate, or after 'by'",
                       TEXT_ARGS(name));
        return NO_SLOT;
    }
    for (size_t i = 0; i < compiler->scope.count; i++)
        nearest_offer(&nearest, compiler->scope.bindings[i].name);
    mistake_name(&compiler->mistakes, at, NAME_OF_COLUMN, name, nearest.name);
    return NO_SLOT;
}

/* Adds nothing for a node that suggests no name. */
static void add_default_name(struct buffer *out, const struct node *node)
{
    size_t start = out->size;

    if (node->kind == NODE_MEMBER) {
        add_default_name(out, node->args[0]);
        buffer_add_string(out, out->size > start ? "_" : "");
    }
    if (node->kind == NODE_NAME || node->kind == NODE_MEMBER)
        buffer_add(out, node->name);
    if (node->kind != NODE_CALL)
        return;

    const struct aggregate *aggregate = aggregate_find(node->name);
    const struct function *function = function_find(node->name);
    enum naming naming = function ? function->naming : NAMED_BY_NUMBER;

    if (aggregate || naming == NAMED_WITH_PREFIX)
        buffer_add_format(out, "%.*s_", TEXT_ARGS(node->name));
    if (aggregate ? !(aggregate->traits & COUNTS_ROWS) : naming != NAMED_BY_NUMBER)
        add_default_name(out, node->args[0]);
    if (aggregate && aggregate->traits & HAS_PERCENT && node->args[1]->kind == NODE_LITERAL) {
        struct text rest = node->args[1]->name, part;

        while (text_next_part(&rest, '.', &part))
            buffer_add_format(out, "_%.*s", TEXT_ARGS(part));
    }
}

enum { NUMBERS = 2 * QUERY_MAX_COLUMNS + 2 }; /* more than two scopes can take */

/* Notes the numbers that follow the stem in a name. The stem alone counts as 0. */
static void mark_numbers(const struct scope *scope, struct text stem, bool *is_taken)
{
    for (size_t i = 0; i < scope->count; i++) {
        struct text name = scope->bindings[i].name, digits = text_skip(name, stem.size);
        uint64_t number = 0;

        if (text_equal(text_head(name, stem.size), stem) &&
            (digits.size == 0 || (text_to_u64(digits, &number) && number < NUMBERS)))
            is_taken[number] = true;
    }
}

bool scope_add_unique(struct compiler *compiler, struct scope *scope, struct text name, size_t slot)
{
    struct buffer made = {.limit = MAX_STRING_SIZE};
    bool is_taken[NUMBERS] = {name.size == 0};
    size_t number = 0;

    if (name.size == 0) {
        name = TEXT_OF("Column");
        mark_numbers(&compiler->scope, name, is_taken);
    }
    mark_numbers(scope, name, is_taken);
    while (is_taken[number])
        number++;
    buffer_add(&made, name);
    if (number > 0)
        number_add_u64(&made, number);

    bool is_added = !made.failed && scope_put(compiler, scope, buffer_text(&made), slot);
    buffer_release(&made);
    return is_added;
}

bool scope_add(struct compiler *compiler, struct scope *scope, const struct node *name,
               const struct node *node, size_t slot)
{
    if (slot == NO_SLOT)
        return false;
    if (!name && node->kind == NODE_NAME)
        name = node;
    if (name && scope_find(scope, name->name))
        return mistake(&compiler->mistakes, name->at, "there is a column '%.*s' already",
                       TEXT_ARGS(name->name));
    if (name)
        return scope_put(compiler, scope, name->name, slot);

    struct buffer made = {.limit = MAX_STRING_SIZE};
    add_default_name(&made, node);

    bool is_added = !made.failed && scope_add_unique(compiler, scope, buffer_text(&made), slot);
    buffer_release(&made);
    return is_added;
}
