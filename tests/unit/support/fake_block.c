#include "support/fake_block.h"

#include "base/utf8.h"

#include <assert.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 88, OBJECT_SIZE = 64, DEFINITION_SIZE = 40, INSTANCE_SIZE = 24 };

struct writer {
    struct buffer *out;
    bool is_big_endian;
};

static void put(struct writer writer, size_t at, uint64_t value, size_t size)
{
    assert(!writer.out->failed && at + size <= writer.out->size);
    for (size_t i = 0; i < size; i++)
        writer.out->data[at + (writer.is_big_endian ? size - 1 - i : i)] =
            (char)(i < 8 ? value >> 8 * i & 0xFF : 0);
}

/* Adds zeros, and returns where they start. */
static size_t extend(struct writer writer, size_t size)
{
    char *room = buffer_reserve(writer.out, size);

    if (!room)
        abort();
    memset(room, 0, size);
    writer.out->size += size;
    return writer.out->size - size;
}

static void add_wide(struct writer writer, struct text text)
{
    while (text.size > 0) {
        uint32_t character = utf8_next(&text);

        if (character > 0xFFFF) {
            put(writer, extend(writer, 2), 0xD800 + ((character - 0x10000) >> 10), 2);
            character = 0xDC00 + (character & 0x3FF);
        }
        put(writer, extend(writer, 2), character, 2);
    }
    extend(writer, 2);
}

/* Pads what began at `start`, and gives its size. */
static size_t finish(struct writer writer, size_t start)
{
    extend(writer, (8 - (writer.out->size - start) % 8) % 8);
    return writer.out->size - start;
}

static void add_instance_definition(struct writer writer, const struct fake_instance *instance,
                                    uint32_t code_page)
{
    size_t at = extend(writer, INSTANCE_SIZE);

    if (code_page != 0)
        buffer_add(writer.out, (struct text){instance->name, strlen(instance->name) + 1});
    else if (instance->name[0] != '\0')
        add_wide(writer, text_from(instance->name));
    put(writer, at + 4, instance->parent_object, 4);
    put(writer, at + 8, instance->parent_position, 4);
    put(writer, at + 12, UINT32_MAX, 4);
    put(writer, at + 16, INSTANCE_SIZE, 4);
    put(writer, at + 20, writer.out->size - at - INSTANCE_SIZE, 4);
    put(writer, at, finish(writer, at), 4);
}

/* Gives each counter its offset, and returns the size of a counter block. */
static size_t add_definitions(struct writer writer, const struct fake_counter *counters,
                              size_t offsets[FAKE_MAX_COUNTERS])
{
    size_t end = 4;

    for (size_t i = 0; counters[i].index != 0; i++) {
        size_t at = extend(writer, DEFINITION_SIZE);

        offsets[i] = counters[i].offset ? counters[i].offset : end;
        if (end < offsets[i] + counters[i].size)
            end = offsets[i] + counters[i].size;
        put(writer, at, DEFINITION_SIZE, 4);
        put(writer, at + 4, counters[i].index, 4);
        put(writer, at + 12, counters[i].index + 1, 4);
        put(writer, at + 28, counters[i].type, 4);
        put(writer, at + 32, counters[i].size, 4);
        put(writer, at + 36, offsets[i], 4);
    }
    return end;
}

static void add_object(struct writer writer, const struct fake_object *object)
{
    size_t offsets[FAKE_MAX_COUNTERS] = {0};
    size_t at = extend(writer, OBJECT_SIZE);
    size_t values_size = add_definitions(writer, object->counters, offsets);
    size_t definitions_end = writer.out->size - at;
    size_t count = 0;

    for (; object->instances && object->instances[count].name; count++) {
        if (object->marker != -1)
            add_instance_definition(writer, &object->instances[count], object->code_page);

        size_t values = extend(writer, values_size);
        for (size_t i = 0; object->counters[i].index != 0; i++)
            put(writer, values + offsets[i], object->instances[count].values[i],
                object->counters[i].size);
        put(writer, values, finish(writer, values), 4);
    }
    put(writer, at, writer.out->size - at, 4);
    put(writer, at + 4, definitions_end, 4);
    put(writer, at + 8, OBJECT_SIZE, 4);
    put(writer, at + 12, object->index, 4);
    put(writer, at + 20, object->index + 1, 4);
    put(writer, at + 32, (definitions_end - OBJECT_SIZE) / DEFINITION_SIZE, 4);
    put(writer, at + 40, object->marker != 0 ? (uint32_t)object->marker : count, 4);
    put(writer, at + 44, object->code_page, 4);
    put(writer, at + 48, object->ticks, 8);
    put(writer, at + 56, object->ticks_per_second, 8);
}

struct fake_block fake_block_at(unsigned second, const struct fake_object *objects)
{
    return (struct fake_block){
        .objects = objects,
        .host = "WEB01",
        .date = calendar_date(FAKE_TIME_NS + second * NS_PER_SECOND),
        .ticks = UINT64_C(1000) * second + 5000,
        .ticks_per_second = 1000,
        .time_100ns = FAKE_FILETIME + UINT64_C(10000000) * second,
    };
}

void fake_block_add(struct buffer *out, struct fake_block block)
{
    const int date[] = {block.date.year,   block.date.month,      0,
                        block.date.day,    block.date.hour,       block.date.minute,
                        block.date.second, block.date.millisecond};
    struct writer writer = {out, block.is_big_endian};
    size_t at = extend(writer, BLOCK_SIZE);
    size_t count = 0;

    for (size_t i = 0; i < 4; i++)
        put(writer, at + 2 * i, (uint8_t) "PERF"[i], 2);
    put(writer, at + 8, !block.is_big_endian, 4);
    put(writer, at + 12, 1, 4);
    put(writer, at + 16, 1, 4);
    for (size_t i = 0; i < COUNT_OF(date); i++)
        put(writer, at + 36 + 2 * i, (uint64_t)date[i], 2);
    put(writer, at + 56, block.ticks, 8);
    put(writer, at + 64, block.ticks_per_second, 8);
    put(writer, at + 72, block.time_100ns, 8);
    add_wide(writer, text_from(block.host));
    put(writer, at + 80, out->size - at - BLOCK_SIZE, 4);
    put(writer, at + 84, BLOCK_SIZE, 4);
    put(writer, at + 24, finish(writer, at), 4);
    for (; block.objects && block.objects[count].index != 0; count++)
        add_object(writer, &block.objects[count]);
    put(writer, at + 20, out->size - at, 4);
    put(writer, at + 28, count, 4);
}

void fake_table_add(struct buffer *out, const char *strings)
{
    struct writer writer = {out};
    struct text rest = text_from(strings);
    struct text string;

    while (text_next_part(&rest, '|', &string))
        add_wide(writer, string);
    extend(writer, 2);
}

void fake_poke(struct buffer *out, size_t at, uint32_t value)
{
    put((struct writer){out}, at, value, 4);
}
