#include "model/total.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

struct column {
    const struct counter_type *type;
    struct cell carried; /* a running total so far; present once it has begun */

    /* Of this read. For a running total these are the steps, else the values. */
    uint64_t value;
    uint64_t second;
    double real;
    uint64_t latest_clock;
    size_t term_count;
    bool has_instance;
};

/* One running total of one instance, as it was last seen. */
struct last {
    uint64_t value;
    uint64_t second;
    uint64_t fallen_from; /* as in an odometer; see model/cook.h */
    bool is_known;
};

struct member {
    uint64_t identity;
    bool is_taken; /* in this read */
};

struct total {
    const struct schema *schema;
    struct column *columns;
    size_t running_count; /* columns that are running totals */
    struct member *members;
    size_t member_count;
    size_t member_capacity;
    struct last *last; /* running_count of them for each member */
    size_t last_capacity;
    struct map by_identity;
    uint32_t likely_member; /* the one after the last that was taken */
};

struct total *total_new(const struct schema *schema)
{
    struct total *total = calloc(1, sizeof *total);

    if (!total || !(total->columns = calloc(schema->counter_count, sizeof *total->columns))) {
        free(total);
        return NULL;
    }
    total->schema = schema;
    for (size_t i = 0; i < schema->counter_count; i++) {
        total->columns[i].type = counter_type_find(schema->counters[i].type);
        total->running_count += counter_type_is_cumulative(total->columns[i].type);
    }
    return total;
}

void total_free(struct total *total)
{
    if (!total)
        return;
    map_release(&total->by_identity);
    free(total->last);
    free(total->members);
    free(total->columns);
    free(total);
}

void total_begin(struct total *total)
{
    for (size_t i = 0; i < total->schema->counter_count; i++) {
        struct column *column = &total->columns[i];

        *column = (struct column){.type = column->type, .carried = column->carried};
    }
}

static struct last *last_of(const struct total *total, size_t member)
{
    return total->last + member * total->running_count;
}

bool total_widen(struct total *total, const struct schema *schema)
{
    struct total *wider = total_new(schema);

    if (!wider || !ARRAY_RESERVE(wider->last, wider->last_capacity,
                                 total->member_count * wider->running_count + 1)) {
        total_free(wider);
        return false;
    }
    memcpy(wider->columns, total->columns, total->schema->counter_count * sizeof *total->columns);
    memset(wider->last, 0, wider->last_capacity * sizeof *wider->last);
    for (size_t i = 0; i < total->member_count; i++)
        memcpy(last_of(wider, i), last_of(total, i), total->running_count * sizeof *total->last);

    wider->members = total->members;
    wider->member_count = total->member_count;
    wider->member_capacity = total->member_capacity;
    wider->by_identity = total->by_identity;
    free(total->last);
    free(total->columns);
    *total = *wider;
    free(wider);
    return true;
}

/* NULL when out of memory. */
static struct last *take_member(struct total *total, uint64_t identity)
{
    uint32_t index = total->likely_member;

    /* Instances mostly come in the order of the last time, which saves the search. */
    if ((index >= total->member_count || total->members[index].identity != identity) &&
        !map_get(&total->by_identity, identity, &index)) {
        index = (uint32_t)total->member_count;
        if (!ARRAY_RESERVE(total->members, total->member_capacity, index + 1) ||
            !ARRAY_RESERVE(total->last, total->last_capacity,
                           (index + 1) * total->running_count + 1) ||
            !map_put(&total->by_identity, identity, index))
            return NULL;
        memset(last_of(total, index), 0, total->running_count * sizeof *total->last);
        total->member_count++;
    }
    total->members[index] = (struct member){identity, true};
    total->likely_member = index + 1;
    return last_of(total, index);
}

static void add_term(struct column *column, uint64_t value, uint64_t second)
{
    column->value += value;
    column->second += second;
    column->term_count++;
}

static void add_step(struct column *column, struct last *last, struct cell cell, bool is_newborn)
{
    bool has_second = column->type->second != SECOND_NONE;
    bool has_fallen = cell.value < last->value || (has_second && cell.second < last->second);
    bool is_back = last->fallen_from != 0 && cell.value >= last->fallen_from;
    uint64_t fallen_from = cell.value < last->value    ? last->value
                           : cell.value == last->value ? last->fallen_from
                                                       : 0;

    if (last->is_known ? !has_fallen && !is_back : is_newborn || !column->carried.is_present)
        add_term(column, cell.value - last->value, cell.second - last->second);
    *last = (struct last){cell.value, cell.second, fallen_from, true};
}

void total_take(struct total *total, const struct frame *frame, size_t row, bool is_newborn)
{
    if (row != FRAME_NO_ROW)
        total_take_cells(total, frame_instance(frame, row).identity, frame_cells(frame, row),
                         is_newborn);
}

void total_take_cells(struct total *total, uint64_t identity, const struct cell *cells,
                      bool is_newborn)
{
    struct last *last = take_member(total, identity);

    for (size_t i = 0; last && i < total->schema->counter_count; i++) {
        struct column *column = &total->columns[i];
        bool is_running = counter_type_is_cumulative(column->type);

        /* An absent cell keeps its last one: its counter may have a longer interval. */
        if (cells[i].is_present) {
            column->has_instance = true;
            if (column->latest_clock < cells[i].second)
                column->latest_clock = cells[i].second;
            if (column->type->formula == FORMULA_REAL)
                column->real += cell_real(cells[i]);
            if (is_running)
                add_step(column, last, cells[i], is_newborn);
            else
                add_term(column, cells[i].value, cells[i].second);
        }
        last += is_running;
    }
}

static void forget_leavers(struct total *total)
{
    for (size_t i = total->member_count; i-- > 0;) {
        if (total->members[i].is_taken) {
            total->members[i].is_taken = false;
            continue;
        }
        map_remove(&total->by_identity, total->members[i].identity);
        size_t moved = --total->member_count;
        if (moved == i)
            continue;
        total->members[i] = total->members[moved];
        memcpy(last_of(total, i), last_of(total, moved),
               total->running_count * sizeof *total->last);
        map_put(&total->by_identity, total->members[i].identity, (uint32_t)i);
    }
}

static void write_column(struct column *column, enum total_rule rule, struct frame *frame,
                         size_t row, size_t counter)
{
    uint64_t divisor = rule == TOTAL_MEAN && column->term_count > 0 ? column->term_count : 1;

    if (column->type->formula == FORMULA_REAL) {
        frame_set_real(frame, row, counter, column->real / (double)divisor);
        return;
    }
    if (!counter_type_is_cumulative(column->type))
        column->carried = (struct cell){0};
    column->carried.value += column->value / divisor;
    column->carried.second += column->second / divisor;
    /* Things that happen side by side add up; the time that they took does not. */
    if (column->type->second == SECOND_CLOCK && rule == TOTAL_SUM)
        column->carried.second = column->latest_clock;
    column->carried.is_present = true;
    frame_set_cell(frame, row, counter, column->carried);
}

void total_end(struct total *total, struct frame *frame, struct text name)
{
    size_t row = frame_add_row(frame, (struct instance_key){.name = name, .is_total = true});

    for (size_t i = 0; i < total->schema->counter_count; i++) {
        enum total_rule rule = total->schema->counters[i].total;

        if (rule != TOTAL_NONE && total->columns[i].has_instance)
            write_column(&total->columns[i], rule, frame, row, i);
    }
    forget_leavers(total);
}
