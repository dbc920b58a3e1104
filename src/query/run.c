#include "query/run.h"

#include "os/clock.h"
#include "query/stage.h"

#include <stdlib.h>

static const struct stage_class *class_of(const struct stage *stage)
{
    static const struct stage_class *const classes[] = {
        [STEP_COMPUTE] = &compute_stage,     [STEP_FILTER] = &filter_stage,
        [STEP_TAKE] = &take_stage,           [STEP_DISTINCT] = &distinct_stage,
        [STEP_SORT] = &sort_stage,           [STEP_SHIFT] = &shift_stage,
        [STEP_SUMMARIZE] = &summarize_stage,
    };

    return classes[stage->step->kind];
}

static bool open_stages(struct query_run *run)
{
    const struct query *query = run->query;

    run->columns = ARENA_NEW(&run->arena, struct column, query->slot_count);
    run->outputs = ARENA_NEW(&run->arena, struct column, query->outputs.count);
    run->stages = ARENA_NEW(&run->arena, struct stage, query->step_count);
    for (size_t i = 0; run->stages && i < query->step_count; i++) {
        struct stage *stage = &run->stages[i];

        *stage =
            (struct stage){run, &query->steps[i], WORKSPACE(&run->budget, query->options.now_ns)};
        stage->state = arena_new(&run->arena, class_of(stage)->state_size);
        if (stage->step->kind == STEP_TAKE && stage->step->count == 0)
            run->first_open = i + 1;
    }
    return !run->budget.has_failed;
}

struct query_run *query_run_open(const struct query *query, struct query_limits limits,
                                 struct query_receiver receiver, struct error *err)
{
    struct query_run *run = malloc(sizeof *run);

    if (!run) {
        error_no_memory(err);
        return NULL;
    }
    if (limits.memory_bytes == 0)
        limits.memory_bytes = QUERY_DEFAULT_MEMORY;
    if (limits.groups == 0)
        limits.groups = QUERY_DEFAULT_GROUPS;
    *run = (struct query_run){
        query, limits, receiver, {limits.memory_bytes}, {&run->budget}, {.closed_ns = INT64_MIN}};
    if (open_stages(run))
        return run;
    *err = run->budget.cause;
    query_run_close(run);
    return NULL;
}

void query_run_close(struct query_run *run)
{
    if (!run)
        return;
    for (size_t i = 0; run->stages && i < run->query->step_count; i++) {
        struct stage *stage = &run->stages[i];

        if (stage->state && class_of(stage)->release)
            class_of(stage)->release(stage);
        workspace_release(&stage->workspace);
    }
    transfer_feed_close(run->transfers);
    event_feed_close(run->events);
    arena_release(&run->arena);
    free(run);
}

static bool is_open(const struct query_run *run, size_t stage)
{
    return !run->budget.has_failed && stage >= run->first_open;
}

bool query_run_is_hungry(const struct query_run *run)
{
    return is_open(run, 0);
}

const struct error *query_run_failure(const struct query_run *run)
{
    return run->budget.has_failed ? &run->budget.cause : NULL;
}

struct query_counts query_run_counts(const struct query_run *run)
{
    return run->counts;
}

bool run_may_go_on(struct query_run *run)
{
    if (run->limits.stop_if && atomic_load(run->limits.stop_if))
        return budget_fail(&run->budget, "the query was stopped");
    if (run->limits.deadline_ns > 0 && clock_monotonic_ns() > run->limits.deadline_ns)
        return budget_fail(&run->budget, "the query took longer than its time limit");
    return !run->budget.has_failed;
}

bool query_run_check(struct query_run *run)
{
    return query_run_is_hungry(run) && run_may_go_on(run);
}

static size_t push_stage(struct stage *stage, size_t rows)
{
    arena_reset(&stage->workspace.arena);
    rows = class_of(stage)->push(stage, rows);
    return stage->run->budget.has_failed ? 0 : rows;
}

static bool push_from(struct query_run *run, size_t first, size_t rows)
{
    const struct query *query = run->query;

    if (!is_open(run, first) || !run_may_go_on(run))
        return false;
    for (size_t i = first; i < query->step_count && rows > 0; i++)
        rows = push_stage(&run->stages[i], rows);
    if (rows > 0) {
        for (size_t i = 0; i < query->outputs.count; i++)
            run->outputs[i] = run->columns[query->outputs.slots[i]];
        if (!run->receiver.on_rows(run->receiver.context, &(struct row_batch){run->outputs, rows}))
            run->first_open = SIZE_MAX;
    }
    return is_open(run, first);
}

bool run_push(struct query_run *run, size_t rows)
{
    return push_from(run, 0, rows);
}

bool stage_emit(struct stage *stage, size_t rows)
{
    return push_from(stage->run, (size_t)(stage - stage->run->stages) + 1, rows);
}

bool query_run_wants(struct query_run *run, const struct value *row, uint32_t known)
{
    const struct query *query = run->query;
    bool is_known[QUERY_MAX_COLUMNS] = {0};

    for (size_t slot = 0; slot < table_defs[query->scan.table].column_count; slot++) {
        is_known[slot] = known >> slot & 1;
        if (is_known[slot])
            run->columns[slot] = column_constant(row[slot]);
    }
    for (size_t i = 0; i < query->step_count; i++) {
        const struct step *step = &query->steps[i];

        if (step->kind == STEP_COMPUTE) {
            is_known[step->slot] = expr_reads_only(query->slots[step->slot].expr, is_known) &&
                                   push_stage(&run->stages[i], 1) > 0;
        } else if (step->kind != STEP_FILTER) {
            break;
        } else if (is_known[step->slot] && push_stage(&run->stages[i], 1) == 0) {
            return false;
        }
    }
    return true;
}

static struct column skip_rows(struct column column, size_t rows)
{
    if (column.form == COLUMN_INTEGERS)
        column.integers += rows;
    else if (column.form == COLUMN_REALS)
        column.reals += rows;
    else if (column.form == COLUMN_VALUES)
        column.values += rows;
    else if (column.form == COLUMN_CODED)
        column.codes += rows;
    return column;
}

bool query_run_feed(struct query_run *run, const struct row_batch *rows)
{
    const struct query *query = run->query;

    for (size_t done = 0; done < rows->row_count && query_run_is_hungry(run); done += BATCH_ROWS) {
        size_t count = rows->row_count - done < BATCH_ROWS ? rows->row_count - done : BATCH_ROWS;

        for (size_t slot = 0; slot < table_defs[query->scan.table].column_count; slot++)
            run->columns[slot] = skip_rows(rows->columns[slot], done);
        run->columns[SLOT_WEIGHT] = column_constant(value_long(1));
        run->counts.rows.seen += count;
        run_push(run, count);
    }
    return query_run_is_hungry(run);
}

static void flush_feeds(struct query_run *run)
{
    if (run->transfers)
        transfer_feed_flush(run);
    if (run->events)
        event_feed_flush(run);
}

void query_run_progress(struct query_run *run, int64_t time_ns)
{
    flush_feeds(run);
    for (size_t i = 0; i < run->query->step_count && time_ns > INT64_MIN && run_may_go_on(run);
         i++) {
        struct stage *stage = &run->stages[i];

        if (class_of(stage)->advance)
            time_ns = class_of(stage)->advance(stage, time_ns);
    }
}

bool query_run_finish(struct query_run *run, struct error *err)
{
    flush_feeds(run);
    for (size_t i = 0; i < run->query->step_count; i++) {
        struct stage *stage = &run->stages[i];

        if (class_of(stage)->finish && is_open(run, i + 1))
            class_of(stage)->finish(stage);
    }
    if (run->budget.has_failed)
        *err = run->budget.cause;
    return !run->budget.has_failed;
}

static void on_progress(void *run, int64_t time_ns)
{
    query_run_progress(run, time_ns);
}

static void on_lost(void *context, uint64_t count)
{
    struct query_run *run = context;

    run->counts.rows.lost += count;
}

static void on_damage(void *context, const struct error *cause)
{
    const struct query_run *run = context;

    if (run->receiver.on_damage)
        run->receiver.on_damage(run->receiver.context, cause);
}

struct event_handler query_run_handler(struct query_run *run)
{
    struct event_handler handler = {NULL, NULL, on_progress, on_lost, on_damage, run};
    enum table_kind table = run->query->scan.table;

    if (table == TABLE_TCP && (run->transfers || transfer_feed_open(run)))
        handler.on_transfer = transfer_feed_add;
    if (table == TABLE_EVENTS && (run->events || event_feed_open(run)))
        handler.on_event = event_feed_add;
    return handler;
}
