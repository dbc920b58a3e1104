#include "formats/perf_block.h"

#include "base/calendar.h"
#include "formats/time_zone.h"

#include <inttypes.h>

/* The sizes of winperf.h's structures, which are the same on 32 and 64 bits. */
enum {
    SIGNATURE_SIZE = 8,
    OBJECT_SIZE = 64,
    DEFINITION_SIZE = 40,
    INSTANCE_SIZE = 24,
    COUNTER_BLOCK_SIZE = 4,
};

/* What NumInstances can be besides a count. */
enum { NO_INSTANCES = -1, METADATA_WITH_INSTANCES = -2, METADATA_NO_INSTANCES = -3 };

/* CounterType's field for what sort of data it is. */
enum { TYPE_CLASS = 0xC00, TYPE_CLASS_TEXT = 0x800 };

/* Without its LittleEndian of 0, the second would be found one byte ahead of the first. */
bool perf_block_is_at(struct bytes bytes)
{
    return bytes_start_with(bytes, TEXT_OF("P\0E\0R\0F\0")) ||
           bytes_start_with(bytes, TEXT_OF("\0P\0E\0R\0F\0\0\0\0"));
}

/* Logs overwrite SystemTime with local time, so the 100 ns clock is the better witness. But that
 * need not be a date at all: it is believed only within a time zone's reach of the other. */
static int64_t best_time(bool has_date, int64_t date_ns, uint64_t time_100ns)
{
    const int64_t reach_ns = NS_PER_SECOND * 3600 * 15;
    int64_t clock_ns;

    if (!calendar_from_filetime(time_100ns, &clock_ns))
        return has_date ? date_ns : 0;
    if (has_date && (clock_ns - date_ns > reach_ns || date_ns - clock_ns > reach_ns))
        return date_ns;
    return clock_ns;
}

/* Empty if it does not lie within `around`. */
static struct perf_string string_in(struct cursor around, uint32_t offset, uint32_t size,
                                    uint32_t code_page)
{
    cursor_seek(&around, offset);
    return (struct perf_string){cursor_take(&around, size), code_page, around.is_big_endian};
}

bool perf_block_open(struct perf_block *block, struct bytes bytes, struct error *err)
{
    struct cursor header = {.bytes = bytes};
    int64_t date_ns = 0;

    if (!perf_block_is_at(bytes))
        return error_set(err, "it does not start with the signature PERF");
    cursor_skip(&header, SIGNATURE_SIZE);
    header.is_big_endian = cursor_u32(&header) == 0;
    block->version = cursor_u32(&header);
    cursor_skip(&header, 4); /* Revision */
    block->size = cursor_u32(&header);
    uint32_t header_size = cursor_u32(&header);
    block->object_count = cursor_u32(&header);
    cursor_skip(&header, 4); /* DefaultObject */
    bool has_date = system_time_take(&header, &date_ns);
    cursor_skip(&header, 4); /* padding */
    block->ticks = cursor_u64(&header);
    block->ticks_per_second = cursor_u64(&header);
    block->time_100ns = cursor_u64(&header);
    uint32_t name_size = cursor_u32(&header);
    uint32_t name_offset = cursor_u32(&header);

    if (header.failed)
        return error_set(err, "its header is cut short");
    if (header_size < PERF_BLOCK_HEADER_SIZE || header_size > block->size)
        return error_set(err, "its header claims %" PRIu32 " of its %" PRIu32 " bytes", header_size,
                         block->size);
    header.bytes = bytes_head(bytes, header_size);
    block->system_name = string_in(header, name_offset, name_size, 0);
    block->time_ns = best_time(has_date, date_ns, block->time_100ns);
    block->rest =
        (struct cursor){bytes_head(bytes, block->size), header.bytes.size, header.is_big_endian};
    block->objects_met = 0;
    return true;
}

/* --- Counters and instances ----------------------------------------------------------------- */

/* Takes a structure that starts with its own size, and leaves the result's cursor after that. */
static inline struct cursor take_sized(struct cursor *cursor, size_t least_size)
{
    struct cursor ahead = *cursor;
    uint32_t size = cursor_u32(&ahead);

    cursor->failed |= size < least_size;
    struct cursor structure = cursor_part(cursor, size);
    cursor_skip(&structure, 4);
    return structure;
}

/* Its field is as stated, whatever the size. */
static bool take_definition(struct cursor *definitions, struct perf_counter *counter)
{
    struct cursor definition = take_sized(definitions, DEFINITION_SIZE);

    counter->name_index = cursor_u32(&definition);
    cursor_skip(&definition, 4); /* CounterNameTitle */
    counter->help_index = cursor_u32(&definition);
    cursor_skip(&definition, 12); /* CounterHelpTitle, DefaultScale, DetailLevel */
    counter->type = cursor_u32(&definition);
    counter->value.size = cursor_u32(&definition);
    counter->value.offset = cursor_u32(&definition);
    if ((counter->type & TYPE_CLASS) == TYPE_CLASS_TEXT)
        counter->value.size = 0;
    return !definition.failed;
}

static struct perf_field number_field(struct perf_field field)
{
    return field.size == 4 || field.size == 8 ? field : (struct perf_field){0};
}

bool perf_object_next_counter(struct perf_object *object, struct perf_counter *counter)
{
    struct perf_counter next;

    if (!take_definition(&object->definitions, counter))
        return false;

    struct cursor ahead = object->definitions;
    counter->value = number_field(counter->value);
    counter->next =
        take_definition(&ahead, &next) ? number_field(next.value) : (struct perf_field){0};
    return true;
}

bool perf_object_next_instance(struct perf_object *object, struct perf_instance *instance)
{
    struct cursor rest = object->instances;

    *instance = (struct perf_instance){0};
    if (object->has_instances) {
        struct cursor definition = take_sized(&rest, INSTANCE_SIZE);

        instance->parent_object = cursor_u32(&definition);
        instance->parent_position = cursor_u32(&definition);
        cursor_skip(&definition, 4); /* UniqueID */
        uint32_t name_offset = cursor_u32(&definition);
        uint32_t name_size = cursor_u32(&definition);
        instance->name = string_in(definition, name_offset, name_size, object->code_page);
        rest.failed |= instance->name.bytes.size != name_size;
    }
    instance->values = take_sized(&rest, COUNTER_BLOCK_SIZE);
    if (rest.failed)
        return false;
    object->instances.at = rest.at;
    return true;
}

/* --- Objects -------------------------------------------------------------------------------- */

/* An object's first three fields: its parts end at these offsets. */
struct extent {
    uint32_t total, definitions, header;
};

static struct extent take_object_header(struct cursor *cursor, struct perf_object *object,
                                        int32_t *instances)
{
    struct extent extent;

    extent.total = cursor_u32(cursor);
    extent.definitions = cursor_u32(cursor);
    extent.header = cursor_u32(cursor);
    object->name_index = cursor_u32(cursor);
    cursor_skip(cursor, 4); /* ObjectNameTitle */
    object->help_index = cursor_u32(cursor);
    cursor_skip(cursor, 8); /* ObjectHelpTitle, DetailLevel */
    object->counter_count = cursor_u32(cursor);
    cursor_skip(cursor, 4); /* DefaultCounter */
    *instances = (int32_t)cursor_u32(cursor);
    object->code_page = cursor_u32(cursor);
    object->ticks = cursor_u64(cursor);
    object->ticks_per_second = cursor_u64(cursor);
    return extent;
}

/* Whether an object of the usual shape starts here. Chance all but never gives one. */
static bool is_object_at(struct cursor cursor, size_t at)
{
    struct perf_object object;
    int32_t instances;

    cursor_seek(&cursor, at);

    /* A search asks at every byte, and nearly all fail here. */
    struct cursor glance = cursor;
    cursor_skip(&glance, 8);
    if (cursor_u32(&glance) != OBJECT_SIZE)
        return false;

    struct extent extent = take_object_header(&cursor, &object, &instances);
    return !cursor.failed && object.counter_count > 0 &&
           extent.definitions >= OBJECT_SIZE + (uint64_t)object.counter_count * DEFINITION_SIZE &&
           cursor_u32(&cursor) == DEFINITION_SIZE;
}

/* The first object in a range, or the range's end. */
static size_t find_object(struct cursor cursor, size_t from, size_t end)
{
    while (from < end && !is_object_at(cursor, from))
        from++;
    return from < end ? from : end;
}

/* Ends the definitions after the last one that is whole, and finds the size that the values must
 * have. */
static bool check_definitions(struct perf_object *object, uint64_t *values_size, struct error *err)
{
    struct cursor definitions = object->definitions;
    struct perf_counter counter;

    object->definitions.bytes.size = definitions.at;
    for (uint32_t i = 0; i < object->counter_count; i++) {
        if (!take_definition(&definitions, &counter))
            return error_set(err, "counter definition %" PRIu32 " of %" PRIu32 " does not fit",
                             i + 1, object->counter_count);

        uint64_t end = (uint64_t)counter.value.offset + counter.value.size;
        if (counter.value.size > 0 && *values_size < end)
            *values_size = end;
        object->definitions.bytes.size = definitions.at;
    }
    return true;
}

/* Ends the instances after the last one that is whole. */
static bool check_instances(struct perf_object *object, uint64_t values_size, struct error *err)
{
    struct perf_object walk = *object;
    struct perf_instance instance;

    object->instances.bytes.size = object->instances.at;
    for (uint32_t i = 0; i < object->instance_count; i++) {
        if (!perf_object_next_instance(&walk, &instance))
            return error_set(err, "instance %" PRIu32 " of %" PRIu32 " does not fit", i + 1,
                             object->instance_count);
        if (instance.values.bytes.size < values_size)
            return error_set(err, "a counter lies outside the values of instance %" PRIu32, i + 1);
        object->instances.bytes.size = walk.instances.at;
    }
    return true;
}

/* `rest` starts at the object. */
static bool check_object(struct cursor rest, struct perf_object *object, struct error *err)
{
    struct cursor header = rest;
    uint64_t values_size = 0;
    int32_t instances;
    struct extent extent = take_object_header(&header, object, &instances);
    struct cursor whole = cursor_part(&rest, extent.total);

    if (header.failed || whole.failed)
        return error_set(err, "it runs past the end of the block");
    if (extent.header < OBJECT_SIZE || extent.header > extent.definitions ||
        extent.definitions > extent.total)
        return error_set(err, "the sizes in its header contradict each other");
    if (instances < METADATA_NO_INSTANCES)
        return error_set(err, "it claims %" PRId32 " instances", instances);

    object->has_instances = instances >= 0 || instances == METADATA_WITH_INSTANCES;
    object->is_metadata = instances < NO_INSTANCES;
    object->instance_count = instances >= 0 ? (uint32_t)instances : instances == NO_INSTANCES;
    object->definitions = (struct cursor){bytes_head(whole.bytes, extent.definitions),
                                          extent.header, whole.is_big_endian};
    if (!check_definitions(object, &values_size, err))
        return false;
    object->instances = (struct cursor){whole.bytes, extent.definitions, whole.is_big_endian};
    if (!check_instances(object, values_size, err))
        return false;
    /* Counters may share their bytes, so a small object could stand for a vast table. */
    if ((uint64_t)object->counter_count * object->instance_count > extent.total / 2)
        return error_set(err, "it claims more values than its %" PRIu32 " bytes can hold",
                         extent.total);
    return true;
}

/* How far into an object its checks got. */
static size_t checked_size(const struct perf_object *object)
{
    if (object->instances.bytes.size > 0)
        return object->instances.bytes.size;
    return object->definitions.bytes.size > 0 ? object->definitions.bytes.size : 1;
}

/* Where the next object starts. The size that this one states may be the very thing that is wrong,
 * so it is believed only as far as the bytes agree. The search begins where the checks ended, so
 * that nothing is walked twice. */
static size_t find_next(struct cursor rest, const struct perf_object *object, bool is_whole)
{
    size_t start = rest.at;
    size_t left = cursor_left(&rest);
    size_t stated = cursor_u32(&rest);
    bool is_believed =
        is_whole || (stated >= OBJECT_SIZE && stated < left && is_object_at(rest, start + stated));

    return find_object(rest, start + checked_size(object), start + (is_believed ? stated : left));
}

enum perf_step perf_block_next(struct perf_block *block, struct perf_object *object,
                               struct error *err)
{
    struct cursor *rest = &block->rest;
    bool is_due = block->objects_met < block->object_count;

    *object = (struct perf_object){0};
    if (is_due && cursor_left(rest) == 0) {
        error_format(err, "it ends after %" PRIu32 " of its %" PRIu32 " objects",
                     block->objects_met, block->object_count);
        block->objects_met = block->object_count;
        return PERF_STEP_DAMAGED;
    }
    if (!is_due && !is_object_at(*rest, rest->at))
        return PERF_STEP_END;

    bool is_whole = check_object(*rest, object, err);
    block->objects_met += is_due;
    cursor_seek(rest, find_next(*rest, object, is_whole));
    return is_whole ? PERF_STEP_OBJECT : PERF_STEP_DAMAGED;
}
