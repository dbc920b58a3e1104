#include "model/table.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>

/* Makes a row anew, for another name or selection. When out of memory, the row stays as it is. */
static bool rebuild_row(struct table *table, struct ledger *ledger, size_t index,
                        struct instance instance)
{
    struct row *former = table->rows[index];
    struct row *row = row_new(&table->shape, instance);

    if (!row)
        return false;
    row_inherit(row, former, &table->shape, ledger);
    row_free(former, ledger);
    table->rows[index] = row;
    map_clear(&table->by_name);
    return true;
}

static struct row *add_row(struct table *table, struct ledger *ledger, struct instance instance)
{
    struct row *row = row_new(&table->shape, instance);

    if (!row ||
        !array_reserve(&table->rows, &table->row_capacity, table->row_count + 1,
                       sizeof(struct row *)) ||
        !map_put(&table->by_identity, instance.identity, (uint32_t)table->row_count)) {
        row_free(row, ledger);
        return NULL;
    }
    map_clear(&table->by_name);
    return table->rows[table->row_count++] = row;
}

/* Rows lie apart, so the processor cannot foresee them. A later one is most likely of this one's
 * size; if not, a prefetch past its end does no harm. */
static void prefetch_row(const struct table *table, size_t index)
{
    enum { ROWS_AHEAD = 4, CACHE_LINE = 64 };
    const struct row *row = table->rows[index];
    size_t size = (size_t)(row->instance.labels.data - (const char *)row) + CACHE_LINE;

    for (size_t at = 0; index + ROWS_AHEAD < table->row_count && at < size; at += CACHE_LINE)
        PREFETCH((const char *)table->rows[index + ROWS_AHEAD] + at);
}

/* Instances mostly come in the order of the last time, which saves the search. */
static bool find_row(struct table *table, uint64_t identity, uint32_t *index)
{
    *index = table->likely_row;
    if ((*index >= table->row_count || table->rows[*index]->instance.identity != identity) &&
        !map_get(&table->by_identity, identity, index))
        return false;
    table->likely_row = *index + 1;
    prefetch_row(table, *index);
    return true;
}

/* NULL when out of memory. A second instance with one identity does not rename the row. */
static struct row *row_for(struct table *table, struct ledger *ledger, struct instance instance)
{
    uint32_t index;

    if (!find_row(table, instance.identity, &index))
        return add_row(table, ledger, instance);

    const struct row *row = table->rows[index];
    if (row->seen_in == table->feeds)
        return table->rows[index];
    if ((!text_equal(row->instance.name, instance.name) ||
         !text_equal(row->instance.labels, instance.labels)) &&
        !rebuild_row(table, ledger, index, instance))
        return NULL;
    return table->rows[index];
}

/* A source may leave out an instance that nothing due asks for, so only those that were due have
 * left. One with no series has no past to keep, and must not wait a week for its turn. */
void table_drop_leavers(struct table *table, uint32_t due, struct ledger *ledger)
{
    size_t kept = 0;

    for (size_t i = 0; i < table->row_count; i++) {
        struct row *row = table->rows[i];

        if (row->seen_in != table->feeds && (row->started_count == 0 || row->intervals & due)) {
            map_remove(&table->by_identity, row->instance.identity);
            map_clear(&table->by_name);
            row_free(row, ledger);
            continue;
        }
        if (kept != i)
            map_put(&table->by_identity, row->instance.identity, (uint32_t)kept);
        table->rows[kept++] = row;
    }
    table->row_count = kept;
    table->feeds++;
}

static struct column *new_columns(const struct schema *schema)
{
    struct column *columns = calloc(schema->counter_count + 1, sizeof *columns);

    for (size_t i = 0; columns && i < schema->counter_count; i++) {
        const struct counter_type *type = counter_type_find(schema->counters[i].type);

        columns[i] = (struct column){type, schema_frequency(&schema->counters[i])};
    }
    return columns;
}

bool table_init(struct table *table, const struct frame *frame, const struct selection *selection)
{
    *table = (struct table){{
        .schema = frame->schema,
        .host = text_duplicate(text_from(frame->host)),
        .match = match_new(selection, frame->host, frame->schema),
        .columns = new_columns(frame->schema),
    }};
    table->feeds = 1; /* a new row was seen in none */
    return table->shape.host && table->shape.match && table->shape.columns;
}

void table_release(struct table *table, struct ledger *ledger)
{
    for (size_t i = 0; i < table->row_count; i++)
        row_free(table->rows[i], ledger);
    free(table->rows);
    map_release(&table->by_identity);
    map_release(&table->by_name);
    match_free(table->shape.match);
    free(table->shape.columns);
    free(table->shape.host);
}

void table_feed(struct table *table, const struct frame *frame, uint32_t due, struct ledger *ledger)
{
    table->likely_row = 0;
    for (size_t i = 0; i < frame->row_count; i++) {
        struct row *row = row_for(table, ledger, frame_instance(frame, i));

        if (!row) {
            ledger->counts.dropped++;
            continue;
        }
        if (row->seen_in == table->feeds) {
            ledger->counts.repeats++;
            continue;
        }
        row->seen_in = table->feeds;
        if (!(row->intervals & due))
            continue;
        if (!ARRAY_RESERVE(ledger->samples, ledger->sample_capacity,
                           ledger->sample_count + row->track_count))
            ledger->counts.dropped += row->track_count;
        else if (frame->cooked)
            row_serve(row, frame_cells(frame, i), frame_cooked(frame, i), due, ledger);
        else
            row_cook(row, frame_cells(frame, i), due, &table->shape, ledger);
    }
}

void table_forget_past(struct table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        struct row *row = table->rows[i];

        for (size_t k = 0; k < row->pot_count; k++)
            row->pots[k].cook = (struct cook){0};
    }
}

bool table_select(struct table *table, const struct selection *selection, struct ledger *ledger)
{
    struct row_shape *shape = &table->shape;

    match_free(shape->match);
    shape->match = match_new(selection, shape->host, shape->schema);
    if (!shape->match || match_object(shape->match) == 0)
        return false;
    for (size_t i = 0; i < table->row_count; i++) {
        if (!rebuild_row(table, ledger, i, table->rows[i]->instance))
            return false;
    }
    return true;
}

static bool index_names(struct table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        if (!map_put(&table->by_name, hash_text_lower(table->rows[i]->instance.name),
                     (uint32_t)i)) {
            map_clear(&table->by_name);
            return false;
        }
    }
    return true;
}

void table_narrow(struct table *table, struct path path, size_t *first, size_t *end)
{
    uint32_t index = 0;

    *first = 0;
    *end = table->row_count;
    if (!path_names_one_instance(path) || match_has_parts(table->shape.schema) ||
        (table->by_name.count == 0 && !index_names(table)))
        return;
    bool is_there = map_get(&table->by_name, hash_text_lower(path.instance), &index);
    *first = index;
    *end = index + is_there;
}
