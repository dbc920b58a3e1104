/* The stages that keep no row back: compute, filter, take and distinct. */
#include "base/hash.h"
#include "query/scalar.h"
#include "query/stage.h"

static size_t push_compute(struct stage *stage, size_t rows)
{
    struct query_run *run = stage->run;
    size_t slot = stage->step->slot;

    run->columns[slot] =
        expr_evaluate(run->query->slots[slot].expr, run->columns, rows, &stage->workspace);
    return rows;
}

/* Replaces the array `member` of a column by the items that were picked. */
#define PICK(type, member)                                \
    do {                                                  \
        void *room = ARENA_TAKE(arena, type, count);      \
        for (size_t i = 0; room && i < count; i++)        \
            ((type *)room)[i] = column->member[picks[i]]; \
        column->member = room;                            \
    } while (0)

static void pick_rows(struct column *column, const uint32_t *picks, size_t count,
                      struct arena *arena)
{
    if (column->form == COLUMN_INTEGERS)
        PICK(int64_t, integers);
    else if (column->form == COLUMN_REALS)
        PICK(double, reals);
    else if (column->form == COLUMN_VALUES)
        PICK(struct value, values);
    else if (column->form == COLUMN_CODED)
        PICK(uint32_t, codes);
}

static size_t keep_rows(struct stage *stage, size_t rows, const uint32_t *picks, size_t count)
{
    const struct slot_list *keeps = &stage->step->keeps;

    for (size_t i = 0; count > 0 && count < rows && i < keeps->count; i++)
        pick_rows(&stage->run->columns[keeps->slots[i]], picks, count, &stage->workspace.arena);
    return count;
}

static size_t push_filter(struct stage *stage, size_t rows)
{
    const struct column verdicts = stage->run->columns[stage->step->slot];

    if (verdicts.form == COLUMN_CONSTANT)
        return scalar_is_true(verdicts.constant) ? rows : 0;

    uint32_t *picks = ARENA_TAKE(&stage->workspace.arena, uint32_t, rows);
    size_t count = 0;

    /* No branch depends on the verdict, since none could be foreseen. */
    for (uint32_t row = 0; picks && row < rows; row++) {
        struct value verdict = column_get(&verdicts, row);

        picks[count] = row;
        count += (size_t)(verdict.integer & (verdict.type == VALUE_BOOL));
    }
    return keep_rows(stage, rows, picks, count);
}

static size_t push_take(struct stage *stage, size_t rows)
{
    struct query_run *run = stage->run;
    uint64_t *taken = stage->state;
    uint64_t left = (uint64_t)stage->step->count - *taken;

    if (left <= rows) {
        rows = (size_t)left;
        run->first_open = (size_t)(stage - run->stages) + 1;
    }
    *taken += rows;
    return rows;
}

/* The hashes of a coded column's values, unless making them would be more work than it saves. */
static const uint64_t *hash_values(const struct column *column, size_t rows, struct arena *arena)
{
    if (column->form != COLUMN_CODED || (!column->hashes && column->value_count > rows))
        return NULL;
    if (column->hashes)
        return column->hashes;

    uint64_t *hashes = ARENA_TAKE(arena, uint64_t, column->value_count);
    for (size_t i = 0; hashes && i < column->value_count; i++)
        hashes[i] = scalar_hash(column->values[i]);
    return hashes;
}

/* A row's hash is a sum of those of its keys, each times an odd number of its own. So it does not
 * depend on the forms of the columns, and the constant ones are added once. */
uint64_t *stage_hash_keys(struct stage *stage, size_t rows, bool *is_same)
{
    const struct step *step = stage->step;
    uint64_t *hashes = ARENA_TAKE(&stage->workspace.arena, uint64_t, rows);
    uint64_t common = 0;

    *is_same = true;
    for (size_t i = 0; i < step->key_count; i++) {
        const struct column *column = &stage->run->columns[step->keys[i].slot];

        if (column->form == COLUMN_CONSTANT)
            common += scalar_hash(column->constant) * (hash_pair(i, 0) | 1);
        else
            *is_same = false;
    }
    for (size_t row = 0; hashes && row < (*is_same ? 1 : rows); row++)
        hashes[row] = common;
    for (size_t i = 0; hashes && i < step->key_count; i++) {
        const struct column column = stage->run->columns[step->keys[i].slot];
        const uint64_t *known = hash_values(&column, rows, &stage->workspace.arena);
        uint64_t factor = hash_pair(i, 0) | 1;

        for (size_t row = 0; known && row < rows; row++)
            hashes[row] += known[column.codes[row]] * factor;
        for (size_t row = 0; !known && column.form != COLUMN_CONSTANT && row < rows; row++)
            hashes[row] += scalar_hash(column_get(&column, row)) * factor;
    }
    return hashes;
}

static size_t push_distinct(struct stage *stage, size_t rows)
{
    struct query_run *run = stage->run;
    struct map *seen = stage->state;
    bool is_same;
    const uint64_t *hashes = stage_hash_keys(stage, rows, &is_same);
    uint32_t *picks = ARENA_TAKE(&stage->workspace.arena, uint32_t, rows);
    size_t count = 0;

    for (uint32_t row = 0; hashes && picks && row < (is_same ? 1 : rows); row++) {
        if (map_get(seen, hashes[row], NULL))
            continue;
        if (seen->count == run->limits.groups) {
            budget_fail(&run->budget, "'distinct' has more rows than the limit of %zu groups",
                        run->limits.groups);
            return 0;
        }
        if (!budget_put(&run->budget, seen, hashes[row], 0))
            return 0;
        picks[count++] = row;
    }
    return keep_rows(stage, rows, picks, count);
}

static void release_distinct(struct stage *stage)
{
    map_release(stage->state);
}

const struct stage_class compute_stage = {0, push_compute};
const struct stage_class filter_stage = {0, push_filter};
const struct stage_class take_stage = {sizeof(uint64_t), push_take};
const struct stage_class distinct_stage = {sizeof(struct map), push_distinct,
                                           .release = release_distinct};
