#include "provider/block.h"

#include "base/utf8.h"

/* From winperf.h. */
enum {
    OBJECT_SIZE = 64,     /* PERF_OBJECT_TYPE */
    DEFINITION_SIZE = 40, /* PERF_COUNTER_DEFINITION */
    INSTANCE_SIZE = 24,   /* PERF_INSTANCE_DEFINITION */
    NAME_LENGTH_AT = 20,  /* in that */
    DETAIL_NOVICE = 100,
    SAMPLE_BASE = 0x40030401,
    AVERAGE_BASE = 0x40030402,
    RAW_BASE = 0x40030403,
    LARGE_RAW_BASE = 0x40030500,
    LARGE_BIT = 0x100, /* of a type */
    TIMER_100NS_BIT = 0x100000,
};

#define NO_UNIQUE_ID UINT32_MAX

/* An instance's values are slots of this size: their length, then one for each definition. A
 * number of 32 bits is the first half of its slot. */
enum { SLOT_SIZE = 8 };

static void add_number(struct buffer *out, uint64_t number, size_t size)
{
    char bytes[sizeof number];

    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(number >> 8 * i);
    buffer_add(out, (struct text){bytes, size});
}

static void add_dwords(struct buffer *out, const uint32_t *dwords, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_number(out, dwords[i], 4);
}

static void set_dword(struct buffer *out, size_t at, size_t number)
{
    for (size_t i = 0; i < 4 && !out->failed; i++)
        out->data[at + i] = (char)(number >> 8 * i);
}

/* The type of the definition that must follow the counter's, or 0. */
static uint32_t base_type_of(const struct counter_def *counter)
{
    const struct counter_type *type = counter_type_find(counter->type);

    if (type->second != SECOND_BASE)
        return 0;
    if (type->formula == FORMULA_FRACTION)
        return counter_type_is_narrow(type) ? RAW_BASE : LARGE_RAW_BASE;
    return type->formula == FORMULA_SAMPLE_FRACTION ? SAMPLE_BASE : AVERAGE_BASE;
}

static uint32_t count_definitions(const struct schema *schema)
{
    size_t count = schema->counter_count;

    for (size_t i = 0; i < schema->counter_count; i++)
        count += base_type_of(&schema->counters[i]) != 0;
    return (uint32_t)count;
}

static void add_definition(struct buffer *out, uint32_t name, uint32_t help, uint32_t type,
                           uint32_t slot)
{
    /* Windows' own average timers have 8 bytes too, whatever their type says. */
    uint32_t size = type & LARGE_BIT || type == COUNTER_AVERAGE_TIME ? 8 : 4;
    const uint32_t fields[] = {DEFINITION_SIZE, name, 0, help, 0, 0, DETAIL_NOVICE, type, size,
                               slot * SLOT_SIZE};

    add_dwords(out, fields, COUNT_OF(fields));
}

static void add_definitions(struct buffer *out, const struct schema *schema,
                            const struct block_context *context)
{
    uint32_t slot = 1;

    for (uint32_t i = 0; i < schema->counter_count; i++) {
        uint32_t offset = 2 * (i + 1);
        uint32_t base_type = base_type_of(&schema->counters[i]);

        add_definition(out, context->first_name + offset, context->first_help + offset,
                       schema->counters[i].type, slot++);
        if (base_type)
            add_definition(out, 0, 0, base_type, slot++);
    }
}

static void add_utf16(struct buffer *out, struct text text)
{
    while (text.size > 0) {
        uint32_t character = utf8_next(&text);

        if (character > 0xFFFF) {
            add_number(out, 0xD800 + ((character - 0x10000) >> 10), 2);
            character = 0xDC00 + (character & 0x3FF);
        }
        add_number(out, character, 2);
    }
    add_number(out, 0, 2);
}

struct text block_plain_name(struct instance instance)
{
    return instance.number > 0 ? text_head(instance.name, text_find_last(instance.name, '#'))
                               : instance.name;
}

static void add_instance(struct buffer *out, struct instance instance)
{
    const uint32_t fields[] = {0, 0, 0, NO_UNIQUE_ID, INSTANCE_SIZE, 0};
    size_t start = out->size;

    add_dwords(out, fields, COUNT_OF(fields));
    add_utf16(out, block_plain_name(instance));
    set_dword(out, start + NAME_LENGTH_AT, out->size - start - INSTANCE_SIZE);
    add_number(out, 0, (start - out->size) % SLOT_SIZE);
    set_dword(out, start, out->size - start);
}

/* The reader knows no clock but the header's, so a time must be in one of those. */
static uint64_t value_for_reader(const struct counter_def *counter, uint64_t value,
                                 const struct block_context *context)
{
    uint64_t from = schema_frequency(counter);
    uint64_t to = from;

    if (counter->type == COUNTER_AVERAGE_TIME)
        to = context->ticks_per_second;
    else if (counter->type & TIMER_100NS_BIT)
        to = SCHEMA_TICKS_PER_SECOND;
    return value / from * to + value % from * to / from;
}

static void add_values(struct buffer *out, const struct schema *schema, const struct cell *cells,
                       const struct block_context *context)
{
    size_t start = out->size;

    add_number(out, 0, SLOT_SIZE);
    for (size_t i = 0; i < schema->counter_count; i++) {
        const struct counter_def *counter = &schema->counters[i];
        struct cell cell = cells[i].is_present ? cells[i] : (struct cell){0};

        add_number(out, value_for_reader(counter, cell.value, context), SLOT_SIZE);
        if (base_type_of(counter))
            add_number(out, cell.second, SLOT_SIZE);
    }
    set_dword(out, start, out->size - start);
}

void block_add_object(struct buffer *out, const struct frame *frame,
                      const struct block_context *context)
{
    uint32_t definition_count = count_definitions(frame->schema);
    const uint32_t fields[OBJECT_SIZE / 4] = {
        [1] = OBJECT_SIZE + definition_count * DEFINITION_SIZE, /* DefinitionLength */
        [2] = OBJECT_SIZE,                                      /* HeaderLength */
        [3] = context->first_name,                              /* ObjectNameTitleIndex */
        [5] = context->first_help,                              /* ObjectHelpTitleIndex */
        [7] = DETAIL_NOVICE,                                    /* DetailLevel */
        [8] = definition_count,                                 /* NumCounters */
        [10] = (uint32_t)frame->row_count,                      /* NumInstances */
    };
    size_t start = out->size;

    add_dwords(out, fields, COUNT_OF(fields));
    add_definitions(out, frame->schema, context);
    for (size_t row = 0; row < frame->row_count; row++) {
        add_instance(out, frame_instance(frame, row));
        add_values(out, frame->schema, frame_cells(frame, row), context);
    }
    set_dword(out, start, out->size - start); /* TotalByteLength */
}
