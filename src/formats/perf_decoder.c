#include "formats/perf_decoder.h"

#include "base/array.h"
#include "base/hash.h"
#include "formats/perf_namer.h"
#include "formats/perf_schemas.h"

#include <inttypes.h>
#include <stdlib.h>

/* Fields of a counter's type. */
enum {
    TYPE_SUBTYPE = 0x70000,
    TYPE_SUBTYPE_PRECISION = 0x70000,
    TYPE_CLOCK = 0x300000,
    TYPE_CLOCK_100NS = 0x100000,
    TYPE_CLOCK_OBJECT = 0x200000,
    TYPE_MULTI = 0x2000000,
};

enum { MAX_COUNTERS = 65536 }; /* of one object */

/* What the next definition's number is to a counter. */
enum next_role { NEXT_NOTHING, NEXT_SECOND, NEXT_ITEMS };

/* How to make one counter's cells. Places can change from block to block, so they are no part of
 * the schema. */
struct column {
    size_t counter;
    struct perf_field value;
    struct perf_field next;
    enum next_role next_role;
    uint64_t clock;
    bool is_complete; /* it has all that its type needs */
};

struct perf_decoder {
    const struct perf_names *names;
    struct perf_schemas schemas;
    struct perf_rows rows;
    struct perf_namer namer;
    struct map met; /* from the name of each object of the block under way to its index */

    /* Of the object under way. */
    struct counter_def *counters;
    size_t counter_capacity;
    struct column *columns;
    size_t column_capacity;
    struct column *chosen; /* those that are wanted, and first those of 8 bytes */
    size_t chosen_capacity;
    size_t chosen_count;
    size_t wide_count;
    bool has_bases; /* some that are chosen use their next definition */
    struct perf_field clues[PERF_CLUE_COUNT];
};

struct perf_decoder *perf_decoder_new(const struct perf_names *names, struct perf_labeller labeller)
{
    struct perf_decoder *decoder = calloc(1, sizeof *decoder);

    if (decoder) {
        decoder->names = names;
        decoder->rows.labeller = labeller;
    }
    return decoder;
}

void perf_decoder_free(struct perf_decoder *decoder)
{
    if (!decoder)
        return;
    perf_schemas_release(&decoder->schemas);
    perf_rows_release(&decoder->rows);
    perf_namer_release(&decoder->namer);
    map_release(&decoder->met);
    free(decoder->counters);
    free(decoder->columns);
    free(decoder->chosen);
    free(decoder);
}

/* --- Definitions ---------------------------------------------------------------------------- */

struct clock {
    uint64_t now;
    uint64_t frequency;
};

static struct clock clock_of(uint32_t type, const struct perf_block *block,
                             const struct perf_object *object)
{
    switch (type & TYPE_CLOCK) {
    case TYPE_CLOCK_100NS:
        return (struct clock){block->time_100ns, SCHEMA_TICKS_PER_SECOND};
    case TYPE_CLOCK_OBJECT:
        return (struct clock){object->ticks, object->ticks_per_second};
    default:
        return (struct clock){block->ticks, block->ticks_per_second};
    }
}

static bool needs_frequency(const struct counter_type *type)
{
    return type->formula == FORMULA_RATE || type->formula == FORMULA_MULTI_RATE ||
           type->formula == FORMULA_AVERAGE_TIME || type->formula == FORMULA_ELAPSED;
}

static struct column column_of(size_t counter, const struct perf_counter *definition,
                               const struct counter_type *type, struct clock clock)
{
    struct column column = {counter, definition->value, definition->next};

    if (type->second == SECOND_BASE || (type->code & TYPE_SUBTYPE) == TYPE_SUBTYPE_PRECISION)
        column.next_role = NEXT_SECOND;
    else if (type->code & TYPE_MULTI)
        column.next_role = NEXT_ITEMS;
    if (type->second == SECOND_CLOCK)
        column.clock = clock.now;
    column.is_complete = column.value.size > 0 &&
                         (column.next_role == NEXT_NOTHING || column.next.size > 0) &&
                         (!needs_frequency(type) || clock.frequency > 0);
    return column;
}

static struct alias alias_of(const struct perf_decoder *decoder, uint32_t index)
{
    return (struct alias){perf_names_find(decoder->names, PERF_TABLE_LOCAL_NAMES, index), index};
}

static bool reserve_counters(struct perf_decoder *decoder, size_t count, struct error *err)
{
    if (count > MAX_COUNTERS)
        return error_set(err, "more than the limit of %d counters", MAX_COUNTERS);
    if (!ARRAY_RESERVE(decoder->counters, decoder->counter_capacity, count) ||
        !ARRAY_RESERVE(decoder->columns, decoder->column_capacity, count) ||
        !ARRAY_RESERVE(decoder->chosen, decoder->chosen_capacity, count))
        return error_no_memory(err);
    return true;
}

/* Also makes a column for each of the schema's counters. */
static const struct schema *describe(struct perf_decoder *decoder, const struct perf_block *block,
                                     struct perf_object object, struct error *err)
{
    struct perf_counter definition;
    size_t count = 0;

    if (!reserve_counters(decoder, object.counter_count, err))
        return NULL;
    while (perf_object_next_counter(&object, &definition)) {
        const struct counter_type *type = counter_type_find(definition.type);
        struct clock clock = clock_of(definition.type, block, &object);

        if (!type)
            continue;
        decoder->columns[count] = column_of(count, &definition, type, clock);
        decoder->counters[count++] = (struct counter_def){
            .name = perf_names_name(decoder->names, definition.name_index),
            .type = definition.type,
            .help = perf_names_help(decoder->names, definition.help_index),
            .frequency = type->second != SECOND_NONE ? clock.frequency : 0,
            .alias = alias_of(decoder, definition.name_index),
        };
    }
    return perf_schemas_intern(&decoder->schemas,
                               &(struct schema){
                                   .name = perf_names_name(decoder->names, object.name_index),
                                   .help = perf_names_help(decoder->names, object.help_index),
                                   .has_instances = object.has_instances,
                                   .counters = decoder->counters,
                                   .counter_count = count,
                                   .alias = alias_of(decoder, object.name_index),
                               },
                               err);
}

static void choose_of_size(struct perf_decoder *decoder, struct reading *reading,
                           const struct frame *frame, uint32_t size)
{
    for (size_t i = 0; i < frame->schema->counter_count; i++) {
        const struct column *column = &decoder->columns[i];

        if (column->value.size == size && column->is_complete && reading_wants(reading, frame, i)) {
            decoder->chosen[decoder->chosen_count++] = *column;
            decoder->has_bases |= column->next_role != NEXT_NOTHING;
        }
    }
}

/* Settles once for the object all that would else be decided for each of its values. */
static void choose_columns(struct perf_decoder *decoder, struct reading *reading,
                           const struct frame *frame)
{
    for (enum perf_clue clue = 0; clue < PERF_CLUE_COUNT; clue++) {
        size_t counter;

        decoder->clues[clue] = perf_rows_find_clue(frame->schema, clue, &counter)
                                   ? decoder->columns[counter].value
                                   : (struct perf_field){0};
    }
    decoder->chosen_count = 0;
    decoder->has_bases = false;
    choose_of_size(decoder, reading, frame, 8);
    decoder->wide_count = decoder->chosen_count;
    choose_of_size(decoder, reading, frame, 4);
}

/* --- Values --------------------------------------------------------------------------------- */

static size_t add_row(struct perf_decoder *decoder, struct frame *frame,
                      const struct perf_instance *instance)
{
    struct perf_instance_name name = perf_namer_name(&decoder->namer, instance);
    struct perf_row row = {name.name, name.parent};

    for (size_t clue = 0; clue < PERF_CLUE_COUNT; clue++)
        row.clues[clue] = perf_instance_value(instance, decoder->clues[clue]);
    return perf_rows_add(&decoder->rows, frame, &row);
}

static inline void set_values(const struct column *column, const struct column *end, uint32_t size,
                              struct perf_instance instance, struct cell *cells)
{
    for (; column < end; column++) {
        struct cell *cell = &cells[column->counter];

        cell->value =
            perf_instance_value(&instance, (struct perf_field){column->value.offset, size});
        cell->second = column->clock;
        cell->is_present = true;
    }
}

NOT_INLINE static void set_cells(const struct perf_decoder *decoder,
                                 const struct perf_instance *instance, struct cell *cells)
{
    const struct column *narrow = decoder->chosen + decoder->wide_count;
    const struct column *end = decoder->chosen + decoder->chosen_count;

    set_values(decoder->chosen, narrow, 8, *instance, cells);
    set_values(narrow, end, 4, *instance, cells);
    for (const struct column *column = decoder->chosen; decoder->has_bases && column < end;
         column++) {
        if (column->next_role == NEXT_SECOND)
            cells[column->counter].second = perf_instance_value(instance, column->next);
        else if (column->next_role == NEXT_ITEMS)
            cells[column->counter].items = (uint32_t)perf_instance_value(instance, column->next);
    }
}

static void fill_frame(struct perf_decoder *decoder, struct perf_object object, struct frame *frame)
{
    struct perf_instance instance;

    while (perf_object_next_instance(&object, &instance)) {
        size_t row = object.has_instances ? add_row(decoder, frame, &instance) : 0;

        if (row != FRAME_NO_ROW)
            set_cells(decoder, &instance, frame_edit_cells(frame, row));
    }
    perf_rows_finish(&decoder->rows, frame);
}

/* --- Objects -------------------------------------------------------------------------------- */

static bool read_object(struct perf_decoder *decoder, const struct perf_block *block,
                        const struct perf_object *object, struct reading *reading,
                        struct error *err)
{
    const struct schema *schema = describe(decoder, block, *object, err);

    if (!schema)
        return false;
    if (schema->counter_count == 0 || !reading_wants_object(reading, schema) || object->is_metadata)
        return true;

    /* No path could tell two of one name apart. Windows may repeat one that others depend on. */
    uint64_t name = hash_text_lower(text_from(schema->name));
    uint32_t first_index;
    if (map_get(&decoder->met, name, &first_index))
        return first_index == object->name_index ||
               error_set(err,
                         "objects %" PRIu32 " and %" PRIu32 " both have this name; the second "
                         "is skipped",
                         first_index, object->name_index);
    if (!map_put(&decoder->met, name, object->name_index))
        return error_no_memory(err);

    struct frame *frame = reading_frame(reading, schema);
    if (frame) {
        choose_columns(decoder, reading, frame);
        fill_frame(decoder, *object, frame);
    }
    return true;
}

void perf_decoder_read(struct perf_decoder *decoder, const struct perf_block *block,
                       struct reading *reading)
{
    struct perf_block walk = *block;
    struct perf_object object;
    struct error err;
    enum perf_step step;

    map_clear(&decoder->met);
    perf_namer_begin(&decoder->namer, block);
    while ((step = perf_block_next(&walk, &object, &err)) != PERF_STEP_END) {
        if (step == PERF_STEP_DAMAGED)
            error_prefix(&err, "damaged");
        if (step == PERF_STEP_DAMAGED || !read_object(decoder, block, &object, reading, &err))
            reading_problem(reading, &err, "%s",
                            perf_names_subject(decoder->names, object.name_index).string);
    }
}
