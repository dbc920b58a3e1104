/* Evaluates expressions, a column at a time. */
#include "query/program.h"
#include "query/scalar.h"

/* The coded argument that all others follow or are constant beside, if there is one, and if it
 * has no more values than rows. */
static const struct column *find_shared_codes(const struct column *args, size_t count, size_t rows)
{
    const struct column *coded = NULL;

    for (size_t i = 0; i < count; i++) {
        if (args[i].form == COLUMN_CONSTANT)
            continue;
        if (args[i].form != COLUMN_CODED || args[i].value_count > rows ||
            (coded && (coded->codes != args[i].codes || coded->value_count != args[i].value_count)))
            return NULL;
        coded = &args[i];
    }
    return coded;
}

/* Calls the function for each place in the arguments, or once if all are constant. */
static struct column apply(const struct expr *expr, const struct column *args, size_t count,
                           struct workspace *workspace)
{
    struct value *values = ARENA_TAKE(&workspace->arena, struct value, expr->arg_count);
    size_t *varying = ARENA_TAKE(&workspace->arena, size_t, expr->arg_count);
    size_t varying_count = 0;

    if (!values || !varying)
        return column_constant(SCALAR_NULL);
    for (size_t i = 0; i < expr->arg_count; i++) {
        values[i] = args[i].constant;
        if (args[i].form != COLUMN_CONSTANT)
            varying[varying_count++] = i;
    }

    const struct call call = {values, expr->arg_count, expr->function->variant, workspace};
    if (varying_count == 0)
        return column_constant(expr->function->compute(&call));

    struct value *results = ARENA_TAKE(&workspace->arena, struct value, count);
    if (!results)
        return column_constant(SCALAR_NULL);
    for (size_t at = 0; at < count; at++) {
        for (size_t i = 0; i < varying_count; i++)
            values[varying[i]] = column_get(&args[varying[i]], at);
        results[at] = expr->function->compute(&call);
    }
    return column_values(results);
}

struct column expr_evaluate(const struct expr *expr, const struct column *columns, size_t rows,
                            struct workspace *workspace)
{
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_SLOT ? columns[expr->slot] : column_constant(expr->constant);

    struct column *args = ARENA_TAKE(&workspace->arena, struct column, expr->arg_count);
    struct column result = column_constant(SCALAR_NULL);

    for (size_t i = 0; args && i < expr->arg_count; i++)
        args[i] = expr_evaluate(expr->args[i], columns, rows, workspace);
    if (!args || workspace->arena.budget->has_failed)
        return result;
    if (expr->function->compute_column &&
        expr->function->compute_column(args, rows, &workspace->arena, &result))
        return result;

    const struct column *coded = find_shared_codes(args, expr->arg_count, rows);
    if (!coded)
        return apply(expr, args, rows, workspace);

    for (size_t i = 0; i < expr->arg_count; i++) {
        if (args[i].form == COLUMN_CODED)
            args[i].form = COLUMN_VALUES;
    }
    result = apply(expr, args, coded->value_count, workspace);
    if (result.form != COLUMN_VALUES)
        return result;
    return column_coded(result.values, coded->value_count, coded->codes);
}

void expr_mark_slots(const struct expr *expr, bool *slots)
{
    if (expr->kind == EXPR_SLOT)
        slots[expr->slot] = true;
    for (size_t i = 0; i < expr->arg_count; i++)
        expr_mark_slots(expr->args[i], slots);
}

bool expr_reads_only(const struct expr *expr, const bool *slots)
{
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (!expr_reads_only(expr->args[i], slots))
            return false;
    }
    return expr->kind != EXPR_SLOT || slots[expr->slot];
}
