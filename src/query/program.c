/* Improves a compiled query, and works out what it needs of its table. */
#include "query/program.h"

#include <string.h>

int64_t program_bin_size(const struct expr *expr)
{
    if (!expr_is_call(expr, "bin") && !expr_is_call(expr, "floor"))
        return 0;

    const struct expr *size = expr->args[1];
    if (size->kind != EXPR_CONSTANT || size->constant.type != VALUE_TIMESPAN)
        return 0;
    return size->constant.integer > 0 ? size->constant.integer : 0;
}

static bool list_slots(struct query *query, const bool *is_live, struct slot_list *list)
{
    for (size_t slot = 0; slot < query->slot_count; slot++) {
        /* Only transfers have a weight that is not a constant 1. */
        if (!is_live[slot] || (slot == SLOT_WEIGHT && query->scan.table != TABLE_TCP))
            continue;
        if (!ARENA_GROW(&query->arena, list->slots, list->count))
            return false;
        list->slots[list->count++] = slot;
    }
    return true;
}

/* Turns what is read after a step into what is read before it. */
static void step_back(const struct query *query, const struct step *step, bool *is_live)
{
    if (step->kind == STEP_COMPUTE || step->kind == STEP_SHIFT)
        is_live[step->slot] = false;
    if (step->kind == STEP_COMPUTE)
        expr_mark_slots(query->slots[step->slot].expr, is_live);
    if (step->kind == STEP_FILTER)
        is_live[step->slot] = true;
    if (step->kind == STEP_SUMMARIZE) {
        memset(is_live, 0, query->slot_count * sizeof *is_live);
        is_live[SLOT_WEIGHT] = true;
    }
    for (size_t i = 0; i < step->key_count; i++)
        is_live[step->keys[i].slot] = true;
    for (size_t i = 0; i < step->measure_count; i++) {
        is_live[step->measures[i].argument] = true;
        if (step->measures[i].condition != NO_SLOT)
            is_live[step->measures[i].condition] = true;
    }
}

static bool is_idle(const struct step *step, const bool *is_live, bool order_matters)
{
    if (step->kind == STEP_COMPUTE || step->kind == STEP_SHIFT)
        return !is_live[step->slot];
    return step->kind == STEP_SORT && step->count == NO_LIMIT && !order_matters;
}

/* Goes from the result back to the table, and leaves in is_live what is read of that. */
static bool drop_idle_steps(struct query *query, bool *is_live)
{
    size_t first = query->step_count;
    bool order_matters = true;

    for (size_t i = 0; i < query->outputs.count; i++)
        is_live[query->outputs.slots[i]] = true;
    for (size_t i = query->step_count; i-- > 0;) {
        struct step step = query->steps[i];

        if (is_idle(&step, is_live, order_matters))
            continue;
        if (step.kind != STEP_COMPUTE && step.kind != STEP_FILTER)
            order_matters = step.kind != STEP_SUMMARIZE;
        if (!list_slots(query, is_live, &step.keeps))
            return false;
        step_back(query, &step, is_live);
        if (!list_slots(query, is_live, &step.needs))
            return false;
        query->steps[--first] = step;
    }
    if (first > 0)
        query->steps += first;
    query->step_count -= first;
    return true;
}

/* A `take` that follows a sort lets it forget all but so many rows. */
static void limit_sorts(struct query *query)
{
    int64_t wanted = NO_LIMIT;

    for (size_t i = query->step_count; i-- > 0;) {
        struct step *step = &query->steps[i];

        if (step->kind == STEP_SORT && wanted < step->count)
            step->count = wanted;
        if (step->kind != STEP_COMPUTE)
            wanted = step->kind == STEP_TAKE ? step->count : NO_LIMIT;
    }
}

static bool is_timestamp(const struct expr *expr)
{
    return expr->kind == EXPR_SLOT && expr->slot == 0;
}

static void narrow_times(struct scan *scan, const struct expr *condition)
{
    static const struct {
        const char *name;
        bool allows_less, allows_equal, allows_greater;
    } comparisons[] = {
        {"<", true, false, false}, {"<=", true, true, false}, {"==", false, true, false},
        {">=", false, true, true}, {">", false, false, true},
    };

    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!expr_is_call(condition, comparisons[i].name))
            continue;

        bool is_swapped = is_timestamp(condition->args[1]);
        const struct expr *bound = condition->args[!is_swapped];
        if (!is_timestamp(condition->args[is_swapped]) || bound->kind != EXPR_CONSTANT ||
            bound->constant.type != VALUE_DATETIME || bound->constant.integer == INT64_MAX)
            return;

        int64_t since_ns = bound->constant.integer + !comparisons[i].allows_equal;
        int64_t until_ns = bound->constant.integer + comparisons[i].allows_equal;
        bool allows_earlier =
            is_swapped ? comparisons[i].allows_greater : comparisons[i].allows_less;
        bool allows_later = is_swapped ? comparisons[i].allows_less : comparisons[i].allows_greater;
        if (!allows_earlier && since_ns > scan->since_ns)
            scan->since_ns = since_ns;
        if (!allows_later && until_ns < scan->until_ns)
            scan->until_ns = until_ns;
    }
}

/* What merging transfers does to a value. */
enum merging {
    STAYS = 1,   /* it is the same in all that are merged */
    ADDS_UP = 2, /* it is the sum of theirs. Zero does both */
    SPOILS = 0,
};

static unsigned merging_of(const struct query *query, const unsigned *slots,
                           const struct expr *expr)
{
    if (expr->kind == EXPR_SLOT)
        return slots[expr->slot];
    if (expr->kind == EXPR_CONSTANT)
        return expr->constant.type == VALUE_LONG && !expr->constant.integer ? STAYS | ADDS_UP
                                                                            : STAYS;

    int64_t size_ns = program_bin_size(expr);
    if (size_ns > 0 && is_timestamp(expr->args[0])) {
        /* Whoever merges counts windows from 1970. */
        bool is_window = size_ns == query->scan.window_ns && arithmetic_bin_time(0, size_ns) == 0;

        return is_window ? STAYS : SPOILS;
    }

    unsigned first = SPOILS, others = STAYS | ADDS_UP;
    for (size_t i = 0; i < expr->arg_count; i++) {
        unsigned merging = merging_of(query, slots, expr->args[i]);

        if (i == 0)
            first = merging;
        else
            others &= merging;
    }
    bool is_choice = expr_is_call(expr, "iff") || expr_is_call(expr, "iif");
    bool is_product = expr_is_call(expr, "*");
    if (((is_choice || is_product) && first & STAYS && others & ADDS_UP) ||
        (is_product && first & ADDS_UP && others & STAYS))
        return ADDS_UP;
    return first & others & STAYS;
}

static bool survives_merging(const struct step *summarize, const unsigned *slots)
{
    for (size_t i = 0; i < summarize->key_count; i++) {
        if (!(slots[summarize->keys[i].slot] & STAYS))
            return false;
    }
    for (size_t i = 0; i < summarize->measure_count; i++) {
        const struct measure *measure = &summarize->measures[i];
        unsigned traits = measure->aggregate->traits, argument = slots[measure->argument];

        if (measure->condition != NO_SLOT && !(slots[measure->condition] & STAYS))
            return false;
        if (!(traits & IS_ADDITIVE && argument & ADDS_UP) &&
            !(traits & IGNORES_REPEATS && argument & STAYS))
            return false;
    }
    return true;
}

static bool may_merge(const struct query *query)
{
    unsigned slots[QUERY_MAX_COLUMNS] = {0};

    for (size_t slot = TCP_DIRECTION; slot < TCP_COLUMNS; slot++)
        slots[slot] = STAYS;
    slots[TCP_SIZE] = slots[SLOT_WEIGHT] = ADDS_UP;
    for (size_t i = 0; i < query->step_count; i++) {
        const struct step *step = &query->steps[i];

        if (step->kind == STEP_COMPUTE)
            slots[step->slot] = merging_of(query, slots, query->slots[step->slot].expr);
        else if (step->kind != STEP_FILTER || !(slots[step->slot] & STAYS))
            return step->kind == STEP_SUMMARIZE && survives_merging(step, slots);
    }
    return false;
}

static void describe_scan(struct query *query, const bool *is_live)
{
    struct scan *scan = &query->scan;
    bool is_leading = true;

    for (unsigned slot = 0; slot < table_defs[scan->table].column_count; slot++)
        scan->columns |= (uint32_t)is_live[slot] << slot;
    scan->reads_fields = is_live[SLOT_FIELDS] || query->field_count > 0;
    scan->since_ns = INT64_MIN;
    scan->until_ns = INT64_MAX;
    for (size_t i = 0; i < query->step_count; i++) {
        const struct step *step = &query->steps[i];

        is_leading &= step->kind == STEP_COMPUTE || step->kind == STEP_FILTER;
        if (is_leading && step->kind == STEP_FILTER && query->slots[step->slot].expr)
            narrow_times(scan, query->slots[step->slot].expr);
        if (step->window && scan->window_ns == 0)
            scan->window_ns = query->slots[step->window->slot].window_ns;
    }
    scan->may_merge = scan->table == TABLE_TCP && may_merge(query);
}

bool program_optimize(struct query *query)
{
    bool is_live[QUERY_MAX_COLUMNS] = {0};

    limit_sorts(query);
    if (!drop_idle_steps(query, is_live))
        return false;
    describe_scan(query, is_live);
    return true;
}
