/* The stages that keep whole rows back: sort, and shift for next() and prev(). */
#include "query/order.h"
#include "query/scalar.h"

#include <math.h>
#include <stdlib.h>

/* Copies of rows, each a value for every slot that the step needs. */
struct rows {
    struct value *values;
    size_t capacity;
    size_t count;
    struct arena texts;
};

struct holder {
    struct rows rows;
    struct rows spare; /* to forget rows, the others are copied here, and the two change places */
    struct order order;
    size_t *key_places; /* in a row */
    bool is_full;       /* of a sort: the first step->count rows are the best so far, in order */
    size_t given;       /* of a shift: how many of the rows have gone on */
};

static struct value *row_at(const struct stage *stage, const struct rows *rows, size_t row)
{
    return rows->values + row * stage->step->needs.count;
}

/* Room for a row after the last, or NULL. */
static struct value *begin_row(struct stage *stage, struct rows *rows)
{
    rows->texts.budget = &stage->run->budget;
    if (!BUDGET_RESERVE(&stage->run->budget, rows->values, rows->capacity,
                        (rows->count + 1) * stage->step->needs.count))
        return NULL;
    return row_at(stage, rows, rows->count);
}

/* Makes that row the last. Its texts are copied, unless the row before has the same. */
static void end_row(const struct stage *stage, struct rows *rows)
{
    struct value *row = row_at(stage, rows, rows->count);
    const struct value *before = rows->count > 0 ? row_at(stage, rows, rows->count - 1) : NULL;

    for (size_t i = 0; i < stage->step->needs.count; i++) {
        if (!scalar_has_text(row[i]))
            continue;
        if (before && scalar_has_text(before[i]) && text_equal(before[i].text, row[i].text))
            row[i].text = before[i].text;
        else
            row[i].text = arena_copy(&rows->texts, row[i].text);
    }
    rows->count++;
}

/* Begins a row with one of the batch. */
static bool read_row(struct stage *stage, size_t from)
{
    struct holder *holder = stage->state;
    const struct slot_list *needs = &stage->step->needs;
    struct value *row = begin_row(stage, &holder->rows);

    for (size_t i = 0; row && i < needs->count; i++)
        row[i] = column_get(&stage->run->columns[needs->slots[i]], from);
    return row != NULL;
}

static bool place_keys(struct stage *stage)
{
    struct holder *holder = stage->state;
    const struct step *step = stage->step;

    if (holder->key_places)
        return true;
    holder->key_places = ARENA_NEW(&stage->run->arena, size_t, step->key_count);
    for (size_t i = 0; holder->key_places && i < step->key_count; i++) {
        while (step->needs.slots[holder->key_places[i]] != step->keys[i].slot)
            holder->key_places[i]++;
    }
    return holder->key_places != NULL;
}

/* Fills the order with the numbers of some rows, as they came. */
static bool list_rows(struct stage *stage, size_t first, size_t count)
{
    struct holder *holder = stage->state;

    if (!order_reserve(&holder->order, count, &stage->run->budget))
        return false;
    for (size_t i = 0; i < count; i++)
        holder->order.items[i] = (uint32_t)(first + i);
    return true;
}

/* Forgets all rows but the first `count` of the order. */
static bool keep_listed(struct stage *stage, size_t count)
{
    struct holder *holder = stage->state;
    struct rows all = holder->rows;

    holder->rows = holder->spare;
    holder->spare = all;
    holder->rows.count = 0;
    arena_reset(&holder->rows.texts);
    for (size_t i = 0; i < count; i++) {
        const struct value *from = row_at(stage, &all, holder->order.items[i]);
        struct value *to = begin_row(stage, &holder->rows);

        if (!to)
            return false;
        for (size_t j = 0; j < stage->step->needs.count; j++)
            to[j] = from[j];
        end_row(stage, &holder->rows);
    }
    return true;
}

/* Makes a batch of these rows. Returns room for one more column, or NULL. */
static struct value *make_batch(struct stage *stage, const uint32_t *picks, size_t count)
{
    const struct holder *holder = stage->state;
    const struct slot_list *needs = &stage->step->needs;

    arena_reset(&stage->workspace.arena);
    struct value *values =
        ARENA_TAKE(&stage->workspace.arena, struct value, (needs->count + 1) * count);
    for (size_t i = 0; values && i < needs->count; i++, values += count) {
        for (size_t row = 0; row < count; row++)
            values[row] = row_at(stage, &holder->rows, picks[row])[i];
        stage->run->columns[needs->slots[i]] = column_values(values);
    }
    return values;
}

static size_t batch_size(size_t left)
{
    return left < BATCH_ROWS ? left : BATCH_ROWS;
}

static void release(struct stage *stage)
{
    struct holder *holder = stage->state;

    free(holder->rows.values);
    free(holder->spare.values);
    arena_release(&holder->rows.texts);
    arena_release(&holder->spare.texts);
    order_release(&holder->order);
}

/* NaN lies between the nulls and the values, at whichever end those are. */
static int absence_of(struct value value)
{
    return value.type == VALUE_NULL ? 2 : value.type == VALUE_REAL && isnan(value.real);
}

static int compare_rows(const void *context, uint32_t first, uint32_t second)
{
    const struct stage *stage = context;
    const struct holder *holder = stage->state;

    for (size_t i = 0; i < stage->step->key_count; i++) {
        const struct key *key = &stage->step->keys[i];
        struct value a = row_at(stage, &holder->rows, first)[holder->key_places[i]];
        struct value b = row_at(stage, &holder->rows, second)[holder->key_places[i]];
        int order = absence_of(a) - absence_of(b);

        if (order != 0)
            return key->has_nulls_first ? -order : order;
        order = key->is_descending ? scalar_compare(b, a) : scalar_compare(a, b);
        if (order != 0)
            return order;
    }
    return 0;
}

static bool sort_rows(struct stage *stage)
{
    struct holder *holder = stage->state;

    return list_rows(stage, 0, holder->rows.count) &&
           order_sort(&holder->order, holder->rows.count, (struct ordering){compare_rows, stage},
                      stage->run);
}

static size_t push_sort(struct stage *stage, size_t rows)
{
    struct holder *holder = stage->state;
    uint64_t wanted = (uint64_t)stage->step->count;

    if (wanted == 0 || !place_keys(stage))
        return 0;
    for (size_t row = 0; row < rows && read_row(stage, row); row++) {
        if (!holder->is_full ||
            compare_rows(stage, (uint32_t)holder->rows.count, (uint32_t)wanted - 1) < 0)
            end_row(stage, &holder->rows);
    }
    if (holder->rows.count / 2 >= wanted)
        holder->is_full = sort_rows(stage) && keep_listed(stage, (size_t)wanted);
    return 0;
}

static int64_t advance_sort(struct stage *stage, int64_t time_ns)
{
    (void)stage, (void)time_ns;
    return INT64_MIN;
}

static void finish_sort(struct stage *stage)
{
    const struct holder *holder = stage->state;
    size_t count = holder->rows.count;

    if (!sort_rows(stage))
        return;
    if (count > (uint64_t)stage->step->count)
        count = (size_t)stage->step->count;
    for (size_t done = 0; done < count; done += BATCH_ROWS) {
        size_t rows = batch_size(count - done);

        if (!make_batch(stage, holder->order.items + done, rows) || !stage_emit(stage, rows))
            return;
    }
}

/* Gives the rows before `end` that have not gone on yet. */
static void give_shifted(struct stage *stage, size_t end)
{
    struct holder *holder = stage->state;

    while (holder->given < end) {
        size_t rows = batch_size(end - holder->given);
        struct value *shifted = list_rows(stage, holder->given, rows)
                                    ? make_batch(stage, holder->order.items, rows)
                                    : NULL;

        if (!shifted)
            return;
        for (size_t i = 0; i < rows; i++, holder->given++) {
            int64_t other = (int64_t)holder->given + stage->step->count;

            if (other >= 0 && (size_t)other < holder->rows.count)
                shifted[i] = row_at(stage, &holder->rows, (size_t)other)[holder->key_places[0]];
            else
                shifted[i] = row_at(stage, &holder->rows, holder->given)[holder->key_places[1]];
        }
        stage->run->columns[stage->step->slot] = column_values(shifted);
        stage_emit(stage, rows);
    }
}

static size_t push_shift(struct stage *stage, size_t rows)
{
    struct holder *holder = stage->state;
    size_t reach = (size_t)llabs(stage->step->count);
    size_t ahead = stage->step->count > 0 ? reach : 0;

    for (size_t row = 0; row < rows; row++) {
        if (!read_row(stage, row))
            return 0;
        end_row(stage, &holder->rows);
    }

    size_t count = holder->rows.count;
    if (count > ahead && place_keys(stage))
        give_shifted(stage, count - ahead);
    if (count > 2 * reach && !stage->run->budget.has_failed &&
        list_rows(stage, count - reach, reach) && keep_listed(stage, reach))
        holder->given = reach - ahead;
    return 0;
}

static int64_t advance_shift(struct stage *stage, int64_t time_ns)
{
    return stage->step->count > 0 ? INT64_MIN : time_ns;
}

static void finish_shift(struct stage *stage)
{
    const struct holder *holder = stage->state;

    if (place_keys(stage))
        give_shifted(stage, holder->rows.count);
}

const struct stage_class sort_stage = {sizeof(struct holder), push_sort, advance_sort, finish_sort,
                                       release};
const struct stage_class shift_stage = {sizeof(struct holder), push_shift, advance_shift,
                                        finish_shift, release};
