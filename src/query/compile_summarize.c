/* Reads `summarize` and `count`. What stands before `by` may compute with its aggregates, as in
 * sum(a) / count(): first the aggregates get their columns, and after the step the rest. */
#include "query/compiler.h"

static bool add_measure(struct compiler *compiler, struct step *step, struct measure *measure,
                        enum value_type type)
{
    enum column_role role =
        measure->aggregate->traits & IS_ADDITIVE ? ROLE_ADDITIVE : ROLE_AGGREGATE;

    measure->result = compiler_add_slot(compiler, (struct slot){type, role});
    if (measure->result == NO_SLOT ||
        !ARENA_GROW(&compiler->query->arena, step->measures, step->measure_count))
        return false;
    step->measures[step->measure_count++] = *measure;
    return true;
}

static size_t compute_argument(struct compiler *compiler, const struct node *call, size_t position,
                               char takes)
{
    const struct node *node = call->args[position];

    return compiler_compute(compiler, typing_argument(compiler, bind_node(compiler, node), takes,
                                                      call->name, node->at));
}

static bool read_percent(struct compiler *compiler, const struct node *node, double *percent)
{
    const char *wanted = "a percentage from 0 to 100";
    struct value value;

    if (!bind_constant(compiler, node, VALUE_REAL, wanted, &value))
        return false;
    *percent = value.real;
    return *percent <= 100 || mistake(&compiler->mistakes, node->at, "expected %s", wanted);
}

static bool bind_aggregate(struct compiler *compiler, struct step *step, struct node *call,
                           const struct aggregate *aggregate)
{
    struct measure measure = {aggregate, SLOT_WEIGHT, NO_SLOT};
    unsigned traits = aggregate->traits;
    size_t count =
        (traits & COUNTS_ROWS ? 0U : 1U) + (traits & (HAS_CONDITION | HAS_PERCENT) ? 1U : 0U);

    if (count == 0 && call->arg_count > 0)
        return mistake(&compiler->mistakes, call->at,
                       "count(x) is unsupported: write count(), or countif(isnotnull(x))");
    if (!bind_check_count(compiler, call, count, count))
        return false;
    if (!(traits & COUNTS_ROWS))
        measure.argument = compute_argument(compiler, call, 0, aggregate->takes);
    if (traits & HAS_CONDITION)
        measure.condition = compute_argument(compiler, call, count - 1, 'b');
    if (measure.argument == NO_SLOT || (traits & HAS_CONDITION && measure.condition == NO_SLOT) ||
        (traits & HAS_PERCENT && !read_percent(compiler, call->args[1], &measure.percent)))
        return false;

    enum value_type argument = compiler->query->slots[measure.argument].type;
    enum value_type type = aggregate->gives(argument);
    if (type == VALUE_LABELS)
        return mistake(&compiler->mistakes, call->name_at, "'%s' does not take a %s",
                       aggregate->name, query_type_name(argument));
    if (!add_measure(compiler, step, &measure, type))
        return false;
    call->meaning = typing_slot(compiler, measure.result);
    return call->meaning != NULL;
}

static bool bind_aggregates(struct compiler *compiler, struct step *step, struct node *node)
{
    const struct aggregate *aggregate = node->kind == NODE_CALL ? aggregate_find(node->name) : NULL;

    if (aggregate)
        return bind_aggregate(compiler, step, node, aggregate);
    for (size_t i = 0; i < node->arg_count; i++) {
        if (!bind_aggregates(compiler, step, node->args[i]))
            return false;
    }
    return true;
}

static bool add_item(struct compiler *compiler, struct items *list, struct item item)
{
    if (!ARENA_GROW(&compiler->workspace.arena, list->items, list->count))
        return false;
    list->items[list->count++] = item;
    return true;
}

/* percentiles(x, 50, 95) is percentile(x, 50), percentile(x, 95). */
static bool spread_percentiles(struct compiler *compiler, struct items *list, struct item item)
{
    if (item.name)
        return mistake(&compiler->mistakes, item.name->at,
                       "a name for 'percentiles' is unsupported: name each percentile(…)");
    if (!bind_check_count(compiler, item.node, 2, ANY_COUNT))
        return false;
    for (size_t i = 1; i < item.node->arg_count; i++) {
        struct node *call = ARENA_TAKE(&compiler->workspace.arena, struct node, 1);
        struct node **args = ARENA_TAKE(&compiler->workspace.arena, struct node *, 2);

        if (!call || !args || !add_item(compiler, list, (struct item){NULL, call}))
            return false;
        args[0] = item.node->args[0];
        args[1] = item.node->args[i];
        *call = (struct node){NODE_CALL,          item.node->at, TEXT_OF("percentile"),
                              item.node->name_at, .args = args,  .arg_count = 2};
    }
    return true;
}

static bool parse_values(struct compiler *compiler, struct items *values)
{
    struct items written = {0};

    if (!lexer_is(&compiler->lexer, "by") && !compile_items(compiler, &written))
        return false;
    for (size_t i = 0; i < written.count; i++) {
        struct item item = written.items[i];
        bool is_many = item.node->kind == NODE_CALL && text_is(item.node->name, "percentiles");

        if (!(is_many ? spread_percentiles : add_item)(compiler, values, item))
            return false;
    }
    return true;
}

static bool add_key(struct compiler *compiler, struct step *step, struct item item,
                    struct scope *results)
{
    struct key *key = &step->keys[step->key_count++];

    key->slot = compiler_compute(compiler, bind_node(compiler, item.node));
    if (key->slot == NO_SLOT)
        return false;

    const struct slot *source = &compiler->query->slots[key->slot];
    struct slot result = {source->type, ROLE_KEY};
    if (source->window_ns > 1 && !step->window) {
        step->window = key;
        result = (struct slot){source->type, ROLE_WINDOW, source->window_ns};
    } else if (compiler->query->options.has_other && source->type != VALUE_STRING) {
        result.type = TYPE_DYNAMIC;
    }
    key->result = compiler_add_slot(compiler, result);
    return scope_add(compiler, results, item.name, item.node, key->result);
}

/* Adds the step, after which only its keys are in scope. */
static bool finish_step(struct compiler *compiler, const struct step *step, struct scope keys)
{
    if (!step->window &&
        !compile_check_end(compiler, "summarize by a window, such as bin(timestamp, 1s)"))
        return false;
    if (compiler->holds_rows &&
        !compile_check_end(compiler, "no window can close after next(), but one can after prev()"))
        return false;
    compiler->grouped = compiler->scope;
    compiler->scope = keys;
    compiler->takes_fields = compiler->is_ordered = false;
    return compiler_add_step(compiler, *step);
}

static bool has_aggregate(const struct node *node)
{
    for (size_t i = 0; i < node->arg_count; i++) {
        if (has_aggregate(node->args[i]))
            return true;
    }
    return node->meaning != NULL;
}

bool compile_summarize(struct compiler *compiler)
{
    struct step step = {STEP_SUMMARIZE};
    struct items values = {0}, keys = {0};
    struct scope results = {0};

    if (!parse_values(compiler, &values) ||
        (lexer_accept(&compiler->lexer, "by") && !compile_items(compiler, &keys)))
        return false;
    for (size_t i = 0; i < values.count; i++) {
        if (!bind_aggregates(compiler, &step, values.items[i].node))
            return false;
    }
    step.keys = ARENA_NEW(&compiler->query->arena, struct key, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        if (!step.keys || !add_key(compiler, &step, keys.items[i], &results))
            return false;
    }
    if (!finish_step(compiler, &step, results))
        return false;
    for (size_t i = 0; i < values.count; i++) {
        struct item item = values.items[i];
        size_t slot = compiler_compute(compiler, bind_node(compiler, item.node));

        if (slot != NO_SLOT && !has_aggregate(item.node))
            return mistake(&compiler->mistakes, item.node->at,
                           "expected an aggregate, such as count() or sum(…)");
        if (!scope_add(compiler, &results, item.name, item.node, slot))
            return false;
    }
    compiler->scope = results;
    return true;
}

bool compile_count(struct compiler *compiler)
{
    struct step step = {STEP_SUMMARIZE};
    struct measure measure = {aggregate_find(TEXT_OF("count")), SLOT_WEIGHT, NO_SLOT};
    struct text name = TEXT_OF("Count");

    if (lexer_accept(&compiler->lexer, "as") && !parse_name(&compiler->lexer, &name))
        return lexer_reject(&compiler->lexer, "a name");
    return add_measure(compiler, &step, &measure, VALUE_LONG) &&
           finish_step(compiler, &step, (struct scope){0}) &&
           scope_put(compiler, &compiler->scope, name, measure.result);
}
