/* Adds slots and steps to the program. */
#include "query/compiler.h"

size_t compiler_add_slot(struct compiler *compiler, struct slot slot)
{
    struct query *query = compiler->query;

    if (query->slot_count == QUERY_MAX_COLUMNS) {
        mistake_format(&compiler->mistakes, compiler->operator_at,
                       "the query has more columns than the limit of %d", QUERY_MAX_COLUMNS);
        return NO_SLOT;
    }
    if (!ARENA_GROW(&query->arena, query->slots, query->slot_count))
        return NO_SLOT;
    query->slots[query->slot_count] = slot;
    return query->slot_count++;
}

bool compiler_add_step(struct compiler *compiler, struct step step)
{
    struct query *query = compiler->query;

    if (query->step_count == QUERY_MAX_STEPS)
        return mistake(&compiler->mistakes, compiler->operator_at,
                       "the query has more steps than the limit of %d", QUERY_MAX_STEPS);
    if (step.slot == NO_SLOT || !ARENA_GROW(&query->arena, query->steps, query->step_count))
        return false;
    query->steps[query->step_count++] = step;
    return true;
}

static enum column_role derived_role(enum column_role role)
{
    if (role == ROLE_WINDOW)
        return ROLE_KEY;
    return role == ROLE_ADDITIVE ? ROLE_AGGREGATE : role;
}

enum column_role compiler_role_of(const struct query *query, const struct expr *expr)
{
    enum column_role role =
        expr->kind == EXPR_SLOT ? derived_role(query->slots[expr->slot].role) : ROLE_PLAIN;

    for (size_t i = 0; i < expr->arg_count; i++) {
        enum column_role other = compiler_role_of(query, expr->args[i]);

        role = other > role ? other : role;
    }
    return role;
}

/* A bin of a window is one only if it holds whole windows. */
static int64_t window_of(const struct query *query, const struct expr *expr)
{
    int64_t size_ns = program_bin_size(expr);

    if (size_ns == 0)
        return expr->kind == EXPR_SLOT ? query->slots[expr->slot].window_ns : 0;

    int64_t inner_ns = window_of(query, expr->args[0]);
    return inner_ns > 0 && size_ns % inner_ns == 0 ? size_ns : 0;
}

size_t compiler_compute(struct compiler *compiler, const struct expr *expr)
{
    if (!expr || expr->kind == EXPR_SLOT)
        return expr ? expr->slot : NO_SLOT;

    const struct query *query = compiler->query;
    size_t slot =
        compiler_add_slot(compiler, (struct slot){expr->type, compiler_role_of(query, expr),
                                                  window_of(query, expr), expr});
    return compiler_add_step(compiler, (struct step){STEP_COMPUTE, slot}) ? slot : NO_SLOT;
}
