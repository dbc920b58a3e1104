/* Sorts rows into groups, and gives each group's aggregates when its window closes. The groups of
 * all open windows share one table, and the memory of a closed group serves a later one. */
#include "base/hash.h"
#include "query/order.h"
#include "query/scalar.h"

#include <stdlib.h>
#include <string.h>

#define OTHER "_Other"

struct group {
    uint64_t hash;
    int64_t window_ns; /* its start; 0 without windows */
    char *text;        /* of its keys */
    size_t text_capacity;
};

struct tallies {
    struct tally *items; /* by group */
    size_t capacity;
};

/* The group that a row with some code had last. Checking that is far quicker than a search. */
struct guess {
    uint64_t hash;
    uint32_t group;
    bool is_made;
};

struct summary {
    struct group *groups;
    struct value *keys;      /* step->key_count for each group */
    struct tallies *tallies; /* for each measure */
    size_t group_capacity, key_capacity;
    size_t made;
    size_t open;
    struct order order;    /* the open groups as they came, and then those that are free */
    struct map by_hash;    /* the open groups */
    struct map crowding;   /* how many each window has */
    struct guess *guesses; /* by code */
    size_t guess_capacity;
    bool is_mixed; /* the open groups are not in the order of their windows */
    bool has_closed;
    int64_t closed_ns;   /* the windows that start before this have closed */
    int64_t earliest_ns; /* of the open groups' windows */
};

/* Makes sure that there is a free group. */
static bool make_room(struct stage *stage)
{
    struct summary *summary = stage->state;
    struct budget *budget = &stage->run->budget;
    const struct step *step = stage->step;
    size_t count = summary->made + 1;

    if (summary->open < summary->made)
        return true;
    if (!summary->tallies)
        summary->tallies = ARENA_NEW(&stage->run->arena, struct tallies, step->measure_count);
    if (!summary->tallies || !order_reserve(&summary->order, count, budget) ||
        !BUDGET_RESERVE(budget, summary->groups, summary->group_capacity, count) ||
        !BUDGET_RESERVE(budget, summary->keys, summary->key_capacity, count * step->key_count))
        return false;
    for (size_t i = 0; i < step->measure_count; i++) {
        if (!BUDGET_RESERVE(budget, summary->tallies[i].items, summary->tallies[i].capacity, count))
            return false;
    }
    summary->order.items[summary->made] = (uint32_t)summary->made;
    summary->made++;
    return true;
}

static bool store_keys(struct stage *stage, uint32_t number, size_t row, bool is_other)
{
    struct summary *summary = stage->state;
    struct group *group = &summary->groups[number];
    const struct step *step = stage->step;
    size_t first = number * step->key_count, size = 0;

    for (size_t i = 0; i < step->key_count; i++) {
        struct value *key = &summary->keys[first + i];

        if (is_other && &step->keys[i] != step->window)
            *key = value_string(TEXT_OF(OTHER));
        else
            *key = column_get(&stage->run->columns[step->keys[i].slot], row);
        size += scalar_has_text(*key) ? key->text.size : 0;
    }
    if (!BUDGET_RESERVE(&stage->run->budget, group->text, group->text_capacity, size))
        return false;
    for (size_t i = 0; i < step->key_count; i++) {
        struct value *key = &summary->keys[first + i];

        if (scalar_has_text(*key) && key->text.size > 0) {
            size -= key->text.size;
            key->text.data = memcpy(group->text + size, key->text.data, key->text.size);
        }
    }
    return true;
}

static int64_t window_of(const struct stage *stage, size_t row)
{
    const struct key *window = stage->step->window;

    return window ? column_get(&stage->run->columns[window->slot], row).integer : 0;
}

static uint64_t weight_of(const struct stage *stage, size_t row)
{
    return (uint64_t)column_get(&stage->run->columns[SLOT_WEIGHT], row).integer;
}

static uint32_t open_group(struct stage *stage, uint64_t hash, size_t row, bool is_other)
{
    struct summary *summary = stage->state;
    int64_t window_ns = window_of(stage, row);

    if (!make_room(stage))
        return NO_GROUP;

    uint32_t number = summary->order.items[summary->open];
    if (!store_keys(stage, number, row, is_other) ||
        !budget_put(&stage->run->budget, &summary->by_hash, hash, number))
        return NO_GROUP;
    summary->groups[number].hash = hash;
    summary->groups[number].window_ns = window_ns;
    summary->is_mixed |=
        summary->open > 0 &&
        window_ns < summary->groups[summary->order.items[summary->open - 1]].window_ns;
    if (summary->open++ == 0 || window_ns < summary->earliest_ns)
        summary->earliest_ns = window_ns;
    return number;
}

/* The group of a row whose keys have none. It is guessed from now on if it is their own. */
NOT_INLINE static uint32_t place_row(struct stage *stage, uint64_t hash, size_t row,
                                     struct guess *guess)
{
    struct summary *summary = stage->state;
    struct query_run *run = stage->run;
    int64_t window_ns = window_of(stage, row);
    uint32_t crowd = 0, number;

    if (run->budget.has_failed ||
        (summary->has_closed && window_ns < summary->closed_ns && !run->limits.keeps_late))
        return NO_GROUP;
    map_get(&summary->crowding, (uint64_t)window_ns, &crowd);
    if (crowd < run->limits.groups) {
        budget_put(&run->budget, &summary->crowding, (uint64_t)window_ns, crowd + 1);
        *guess = (struct guess){hash, open_group(stage, hash, row, false), true};
        return guess->group;
    }
    if (!run->query->options.has_other) {
        budget_fail(&run->budget, "'summarize' has more groups than the limit of %zu%s",
                    run->limits.groups, stage->step->window ? " in one window" : "");
        return NO_GROUP;
    }
    run->counts.overflowed += weight_of(stage, row);
    hash = hash_pair(scalar_hash(value_string(TEXT_OF(OTHER))), (uint64_t)window_ns);
    return map_get(&summary->by_hash, hash, &number) ? number : open_group(stage, hash, row, true);
}

static void count_late(struct stage *stage, size_t rows)
{
    const struct summary *summary = stage->state;
    const struct column *windows = &stage->run->columns[stage->step->window->slot];

    if (windows->form == COLUMN_CONSTANT && windows->constant.integer >= summary->closed_ns)
        return;
    for (size_t row = 0; row < rows; row++) {
        if (window_of(stage, row) < summary->closed_ns)
            stage->run->counts.rows.late += weight_of(stage, row);
    }
}

/* The codes of the key that has the most values, with room for a guess for each. Or NULL. */
static const uint32_t *choose_codes(struct stage *stage)
{
    struct summary *summary = stage->state;
    const struct column *best = NULL;

    for (size_t i = 0; i < stage->step->key_count; i++) {
        const struct column *column = &stage->run->columns[stage->step->keys[i].slot];

        if (column->form == COLUMN_CODED && (!best || column->value_count > best->value_count))
            best = column;
    }
    if (!best || !BUDGET_RESERVE(&stage->run->budget, summary->guesses, summary->guess_capacity,
                                 best->value_count))
        return NULL;
    return best->codes;
}

/* The group of each row, or NULL. */
static const uint32_t *find_groups(struct stage *stage, size_t rows)
{
    const struct summary *summary = stage->state;
    bool is_same;
    const uint64_t *hashes = stage_hash_keys(stage, rows, &is_same);
    uint32_t *groups = ARENA_TAKE(&stage->workspace.arena, uint32_t, rows);
    const uint32_t *codes = choose_codes(stage);
    struct guess last = {0}; /* without codes, the row before is the guess */

    if (!hashes || !groups)
        return NULL;
    if (!codes && !is_same)
        map_prefetch(&summary->by_hash, hashes, rows);
    for (size_t row = 0; row < rows; row++) {
        struct guess *guess = codes ? &summary->guesses[codes[row]] : &last;
        uint64_t hash = hashes[is_same ? 0 : row];

        if (guess->is_made && guess->hash == hash) {
            groups[row] = guess->group;
            continue;
        }
        if (map_get(&summary->by_hash, hash, &groups[row]))
            *guess = (struct guess){hash, groups[row], true};
        else
            groups[row] = place_row(stage, hash, row, guess);
    }
    return groups;
}

static const uint32_t *apply_condition(struct stage *stage, const struct measure *measure,
                                       const uint32_t *groups, size_t rows)
{
    if (measure->condition == NO_SLOT)
        return groups;

    const struct column verdicts = stage->run->columns[measure->condition];
    uint32_t *chosen = ARENA_TAKE(&stage->workspace.arena, uint32_t, rows);

    for (size_t row = 0; chosen && row < rows; row++)
        chosen[row] = scalar_is_true(column_get(&verdicts, row)) ? groups[row] : NO_GROUP;
    return chosen;
}

static size_t push(struct stage *stage, size_t rows)
{
    struct summary *summary = stage->state;
    struct query_run *run = stage->run;
    const uint32_t *groups = find_groups(stage, rows);

    /* What comes late to a second summarize was counted by the first. */
    if (summary->has_closed && run->query->slots[stage->step->window->slot].role == ROLE_PLAIN)
        count_late(stage, rows);
    for (size_t i = 0; groups && summary->open > 0 && i < stage->step->measure_count; i++) {
        const struct measure *measure = &stage->step->measures[i];
        const uint32_t *chosen = apply_condition(stage, measure, groups, rows);

        if (chosen)
            measure->aggregate->add(summary->tallies[i].items, chosen,
                                    &run->columns[measure->argument], rows, &run->budget);
    }
    return 0;
}

static bool give_groups(struct stage *stage, const uint32_t *numbers, size_t rows)
{
    const struct summary *summary = stage->state;
    const struct step *step = stage->step;
    struct query_run *run = stage->run;

    arena_reset(&stage->workspace.arena);
    struct value *values = ARENA_TAKE(&stage->workspace.arena, struct value,
                                      (step->key_count + step->measure_count) * rows);
    if (!values)
        return false;
    for (size_t i = 0; i < step->key_count; i++, values += rows) {
        for (size_t row = 0; row < rows; row++)
            values[row] = summary->keys[numbers[row] * step->key_count + i];
        run->columns[step->keys[i].result] = column_values(values);
    }
    for (size_t i = 0; i < step->measure_count; i++, values += rows) {
        const struct measure *measure = &step->measures[i];
        enum value_type type = run->query->slots[measure->result].type;

        for (size_t row = 0; row < rows; row++)
            values[row] = measure->aggregate->result(&summary->tallies[i].items[numbers[row]], type,
                                                     measure->percent);
        run->columns[measure->result] = column_values(values);
    }
    run->columns[SLOT_WEIGHT] = column_constant(value_long(1));
    return stage_emit(stage, rows);
}

static int compare_windows(const void *context, uint32_t a, uint32_t b)
{
    const struct group *groups = context;

    return (groups[a].window_ns > groups[b].window_ns) -
           (groups[a].window_ns < groups[b].window_ns);
}

/* Gives the groups of the windows that start no later than that. They end up first in the order,
 * and it returns how many they are. */
static size_t give_windows(struct stage *stage, int64_t last_ns)
{
    struct summary *summary = stage->state;
    size_t count = 0;

    if (summary->is_mixed &&
        !order_sort(&summary->order, summary->open,
                    (struct ordering){compare_windows, summary->groups}, stage->run))
        return 0;
    summary->is_mixed = false;
    while (count < summary->open &&
           summary->groups[summary->order.items[count]].window_ns <= last_ns)
        count++;
    for (size_t done = 0; done < count; done += BATCH_ROWS) {
        if (!give_groups(stage, summary->order.items + done,
                         count - done < BATCH_ROWS ? count - done : BATCH_ROWS))
            break;
    }
    return count;
}

/* Frees the first `count` groups of the order. */
static void free_groups(struct stage *stage, size_t count)
{
    struct summary *summary = stage->state;
    uint32_t *items = summary->order.items;

    for (size_t i = 0; i < count; i++) {
        map_remove(&summary->by_hash, summary->groups[items[i]].hash);
        map_remove(&summary->crowding, (uint64_t)summary->groups[items[i]].window_ns);
        for (size_t j = 0; j < stage->step->measure_count; j++)
            tally_reset(&summary->tallies[j].items[items[i]], &stage->run->budget);
    }
    if (summary->guesses)
        memset(summary->guesses, 0, summary->guess_capacity * sizeof *summary->guesses);
    summary->open -= count;
    memcpy(summary->order.spare, items, count * sizeof *items);
    memmove(items, items + count, summary->open * sizeof *items);
    memcpy(items + summary->open, summary->order.spare, count * sizeof *items);
    summary->earliest_ns = summary->groups[items[0]].window_ns;
}

static int64_t advance(struct stage *stage, int64_t time_ns)
{
    struct summary *summary = stage->state;
    const struct key *window = stage->step->window;

    if (!window)
        return INT64_MIN;

    int64_t start_ns =
        arithmetic_bin_time(time_ns, stage->run->query->slots[window->slot].window_ns);
    if (!summary->has_closed || start_ns > summary->closed_ns)
        summary->closed_ns = start_ns;
    summary->has_closed = true;
    if (summary->open > 0 && summary->earliest_ns < summary->closed_ns)
        free_groups(stage, give_windows(stage, summary->closed_ns - 1));
    stage->run->counts.closed_ns = summary->closed_ns;
    return summary->closed_ns;
}

static void finish(struct stage *stage)
{
    const struct summary *summary = stage->state;

    /* Without keys there is a row even if nothing came. */
    if (stage->step->key_count == 0 && summary->open == 0)
        open_group(stage, 0, 0, false);
    give_windows(stage, INT64_MAX);
}

static void release(struct stage *stage)
{
    struct summary *summary = stage->state;

    for (size_t i = 0; summary->tallies && i < stage->step->measure_count; i++) {
        for (size_t number = 0; number < summary->made; number++)
            tally_release(&summary->tallies[i].items[number]);
        free(summary->tallies[i].items);
    }
    for (size_t number = 0; number < summary->made; number++)
        free(summary->groups[number].text);
    free(summary->groups);
    free(summary->keys);
    free(summary->guesses);
    order_release(&summary->order);
    map_release(&summary->by_hash);
    map_release(&summary->crowding);
}

const struct stage_class summarize_stage = {sizeof(struct summary), push, advance, finish, release};
