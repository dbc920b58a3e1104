#include "model/row.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

static bool start_series(struct ledger *ledger, struct row *row, size_t track)
{
    struct series *series = &row->series[track];
    size_t count = ledger->counts.series;

    if ((count >= TRACKER_MAX_SERIES && !series->schema->is_health) ||
        !ARRAY_RESERVE(ledger->free_slots, ledger->slot_capacity, count + 1)) {
        ledger->counts.dropped++;
        return false;
    }
    series->slot =
        ledger->free_count > 0 ? ledger->free_slots[--ledger->free_count] : (uint32_t)count;
    series->serial = ++ledger->counts.changes;
    row->started_count++;
    ledger->counts.series++;
    return true;
}

void row_free(struct row *row, struct ledger *ledger)
{
    if (!row)
        return;
    for (size_t i = 0; i < row->track_count; i++) {
        if (row->series[i].serial != 0) {
            ledger->free_slots[ledger->free_count++] = row->series[i].slot;
            ledger->counts.series--;
            ledger->counts.changes++;
        }
    }
    free(row->series);
    free(row);
}

struct row *row_new(const struct row_shape *shape, struct instance instance)
{
    const struct schema *schema = shape->schema;
    const uint32_t *intervals = match_instance(shape->match, instance.name);
    size_t count = 0;
    size_t pot_count = 0;

    for (size_t i = 0; i < schema->counter_count; i++) {
        count += intervals[i] != 0;
        pot_count += intervals[i] != 0 && shape->columns[i].type->formula != FORMULA_VALUE;
    }
    struct row *row =
        calloc(1, sizeof *row + pot_count * sizeof(struct pot) + count * sizeof(struct track) +
                      instance.name.size + instance.labels.size);
    if (!row || (count > 0 && !(row->series = calloc(count, sizeof *row->series)))) {
        free(row);
        return NULL;
    }
    row->tracks = (struct track *)(row->pots + pot_count);

    char *texts = (char *)(row->tracks + count);
    row->instance = instance;
    row->instance.name = text_keep(&texts, instance.name);
    row->instance.labels = text_keep(&texts, instance.labels);
    for (uint32_t i = 0; row->track_count < count; i++) {
        if (intervals[i] == 0)
            continue;
        row->intervals |= intervals[i];
        if (shape->columns[i].type->formula != FORMULA_VALUE)
            row->pots[row->pot_count++].track = row->track_count;
        row->series[row->track_count] =
            (struct series){shape->host,
                            schema,
                            schema->has_instances ? &row->instance : NULL,
                            &schema->counters[i],
                            .interval = intervals[i],
                            .is_named = match_named(shape->match)[i]};
        row->tracks[row->track_count++] = (struct track){intervals[i], i};
    }
    return row;
}

void row_inherit(struct row *row, struct row *former, const struct row_shape *shape,
                 struct ledger *ledger)
{
    const struct pot *former_pot = former->pots;
    struct pot *pot = row->pots;

    for (size_t counter = 0, from = 0, to = 0; counter < shape->schema->counter_count; counter++) {
        bool had = from < former->track_count && former->tracks[from].counter == counter;
        bool has = to < row->track_count && row->tracks[to].counter == counter;
        bool has_pot = shape->columns[counter].type->formula != FORMULA_VALUE;

        if (had && has && former->series[from].serial != 0) {
            former->series[from].serial = 0;
            row->series[to].slot = former->series[from].slot;
            row->series[to].serial = ++ledger->counts.changes;
            row->started_count++;
        }
        if (had && has && has_pot)
            pot->cook = former_pot->cook;
        from += had;
        to += has;
        former_pot += had && has_pot;
        pot += has && has_pot;
    }
}

/* Drops the samples that are not due or have no cell, and starts the series of the others. */
static size_t sift_samples(struct ledger *ledger, struct row *row, struct sample *samples,
                           uint32_t due)
{
    size_t kept = 0;

    for (size_t i = 0; i < row->track_count; i++) {
        if (row->tracks[i].interval & due && samples[i].raw.is_present &&
            (row->started_count == row->track_count || row->series[i].serial != 0 ||
             start_series(ledger, row, i)))
            samples[kept++] = samples[i];
    }
    return kept;
}

/* Each sample is first taken to be a plain value that belongs in
 * the round, and what is not is put right afterwards: so this loop has nothing to decide. */
void row_cook(struct row *row, const struct cell *cells, uint32_t due,
              const struct row_shape *shape, struct ledger *ledger)
{
    struct sample *samples = ledger->samples + ledger->sample_count;
    const struct track *tracks = row->tracks;
    const struct series *series = row->series;
    size_t count = row->track_count;
    bool is_whole = row->started_count == count && (row->intervals & ~due) == 0;

    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = &cells[tracks[i].counter];

        samples[i].series = &series[i];
        samples[i].raw = *cell;
        samples[i].value = cook_plain(cell->value);
        samples[i].totals = (struct totals){cell->value, cell->second};
        is_whole &= cell->is_present;
    }
    for (struct pot *pot = row->pots; pot < row->pots + row->pot_count; pot++) {
        const struct track *track = &tracks[pot->track];
        const struct column *column = &shape->columns[track->counter];
        const struct cell *cell = &cells[track->counter];

        if (column->type->formula == FORMULA_REAL) {
            samples[pot->track].value = cook_real(cell->value);
        } else if (track->interval & due) {
            samples[pot->track].value =
                cook_next(&pot->cook, column->type, column->frequency, *cell);
            samples[pot->track].totals = cook_totals(&pot->cook, *cell);
        }
    }
    for (size_t i = 0; row->instance.is_total && i < row->pot_count; i++)
        cook_allow_dip(&row->pots[i].cook);
    ledger->sample_count += is_whole ? count : sift_samples(ledger, row, samples, due);
}

void row_serve(struct row *row, const struct cell *cells, const struct cooked *cooked, uint32_t due,
               struct ledger *ledger)
{
    struct sample *samples = ledger->samples + ledger->sample_count;
    uint32_t intervals = 0;

    for (size_t i = 0; i < row->track_count; i++) {
        struct series *series = &row->series[i];
        const struct cell *cell = &cells[row->tracks[i].counter];
        const struct cooked *dish = &cooked[row->tracks[i].counter];

        samples[i] =
            (struct sample){series, *cell, dish->value, {dish->value_total, dish->second_total}};
        if (cell->is_present) {
            series->interval = dish->interval;
            series->is_named |= dish->is_named;
        }
        if (cell->is_present || series->serial != 0)
            intervals |= series->interval;
    }
    if (intervals != 0)
        row->intervals = intervals;
    ledger->sample_count += sift_samples(ledger, row, samples, due);
}
