#include "formats/blg_layout.h"

#include "base/array.h"
#include "base/encoding.h"
#include "base/hash.h"

#include <assert.h>
#include <stdlib.h>

enum { MESSAGE_HEADER_SIZE = 8, MAX_NAME_SIZE = 2048, MAX_TEXT_BYTES = 256 << 20 };

/* Where a definition has its fields. */
enum {
    FLAGS_AT = 4,
    TYPE_AT = 12,
    FREQUENCY_AT = 16,
    HOST_AT = 28,
    OBJECT_AT = 32,
    INSTANCE_AT = 36,
    PARENT_AT = 40,
    NUMBER_AT = 44,
    COUNTER_AT = 48,
    STRINGS_AT = 52,
};

enum { FLAG_WHOLE_OBJECT = 0x10 };

void blg_layout_release(struct blg_layout *layout)
{
    free(layout->paths);
    free(layout->objects);
    buffer_release(&layout->texts);
    *layout = (struct blg_layout){0};
}

/* --- Paths ---------------------------------------------------------------------------------- */

/* Adds the string whose offset lies at that place, and returns its size. */
static size_t add_string(struct buffer *texts, struct cursor *definition, uint32_t place)
{
    uint32_t offset = cursor_u32_at(definition, place);
    size_t start = texts->size;

    if (offset == UINT32_MAX)
        return 0;
    cursor_seek(definition, STRINGS_AT);
    cursor_skip(definition, offset);
    encoding_add(texts, bytes_as_text(bytes_head(cursor_utf16(definition), MAX_NAME_SIZE)),
                 ENCODING_UTF16_LE);
    return texts->size - start;
}

/* Its four texts go to the end of `texts`, each ended by NUL. */
static bool take_path(struct cursor *message, struct buffer *texts, struct blg_path *path)
{
    struct cursor ahead = *message;
    struct cursor definition = cursor_part(message, cursor_u32(&ahead));
    uint32_t number = cursor_u32_at(&definition, NUMBER_AT);

    cursor_skip(&definition, STRINGS_AT);
    *path = (struct blg_path){
        .number = number == UINT32_MAX ? 0 : number,
        .frequency = cursor_u64_at(&definition, FREQUENCY_AT),
        .is_whole_object = cursor_u32_at(&definition, FLAGS_AT) & FLAG_WHOLE_OBJECT,
        .next = BLG_NO_PATH,
    };
    if (!path->is_whole_object)
        path->type = counter_type_find(cursor_u32_at(&definition, TYPE_AT));
    add_string(texts, &definition, HOST_AT);
    buffer_add_byte(texts, '\0');
    add_string(texts, &definition, OBJECT_AT);
    buffer_add_byte(texts, '\0');
    add_string(texts, &definition, COUNTER_AT);
    buffer_add_byte(texts, '\0');
    if (add_string(texts, &definition, PARENT_AT) > 0)
        buffer_add_byte(texts, '/');
    add_string(texts, &definition, INSTANCE_AT);
    buffer_add_byte(texts, '\0');
    return !definition.failed;
}

/* A writer may have left the `#n` in the name. */
static void settle_number(struct blg_path *path)
{
    size_t mark = text_find_last(path->instance, '#');
    uint64_t number;

    if (mark > 0 && text_to_u64(text_skip(path->instance, mark + 1), &number) && number > 0 &&
        number == path->number)
        path->instance.size = mark;
}

static bool read_paths(struct blg_layout *layout, struct bytes bytes, struct error *err)
{
    struct cursor message = {.bytes = bytes_skip(bytes, MESSAGE_HEADER_SIZE)};

    layout->texts.limit = MAX_TEXT_BYTES;
    for (size_t count = 0; cursor_left(&message) > 0; layout->path_count = ++count) {
        if (count == BLG_MAX_PATHS)
            return error_set(err, "they are more than the limit of %d", BLG_MAX_PATHS);
        if (!ARRAY_RESERVE(layout->paths, layout->path_capacity, count + 1))
            return error_no_memory(err);
        if (!take_path(&message, &layout->texts, &layout->paths[count]))
            return error_set(err, "number %zu is damaged", count + 1);
    }
    if (layout->texts.failed && layout->texts.size < MAX_TEXT_BYTES - 2 * MAX_NAME_SIZE)
        return error_no_memory(err);
    if (layout->texts.failed)
        return error_set(err, "their names take more than the limit of %d MB",
                         MAX_TEXT_BYTES >> 20);

    struct text texts = buffer_text(&layout->texts);
    for (size_t i = 0; i < layout->path_count; i++) {
        struct blg_path *path = &layout->paths[i];

        text_next_part(&texts, '\0', &path->host);
        text_next_part(&texts, '\0', &path->object);
        text_next_part(&texts, '\0', &path->counter);
        text_next_part(&texts, '\0', &path->instance);
        text_strip_prefix(&path->host, "\\\\");
        settle_number(path);
    }
    return true;
}

/* --- Objects -------------------------------------------------------------------------------- */

enum sort { WITHOUT_INSTANCES, WITH_INSTANCES, WHOLE };

static uint64_t key_of(const struct blg_path *path, enum sort sort)
{
    return hash_pair(hash_pair(hash_text_lower(path->host), hash_text_lower(path->object)), sort);
}

static bool join_object(struct blg_layout *layout, struct map *by_key, uint64_t key, uint32_t path)
{
    uint32_t index = (uint32_t)layout->object_count;

    if (map_get(by_key, key, &index)) {
        layout->paths[layout->objects[index].last].next = path;
        layout->objects[index].last = path;
        return true;
    }
    if (!ARRAY_RESERVE(layout->objects, layout->object_capacity, (size_t)index + 1))
        return false;
    layout->objects[layout->object_count++] = (struct blg_object){NULL, path, path};
    return map_put(by_key, key, index);
}

/* A counter that is logged beside its whole object would appear twice, and joins nothing. */
static bool gather_objects(struct blg_layout *layout, struct error *err)
{
    struct map wholes = {0};
    struct map by_key = {0};
    bool is_done = true;

    for (size_t i = 0; is_done && i < layout->path_count; i++) {
        if (layout->paths[i].is_whole_object)
            is_done = map_put(&wholes, key_of(&layout->paths[i], WHOLE), 0);
    }
    for (uint32_t i = 0; is_done && i < layout->path_count; i++) {
        const struct blg_path *path = &layout->paths[i];
        enum sort sort = path->instance.size > 0 ? WITH_INSTANCES : WITHOUT_INSTANCES;

        if (path->is_whole_object)
            is_done = join_object(layout, &by_key, key_of(path, WHOLE), i);
        else if (path->type && !map_get(&wholes, key_of(path, WHOLE), NULL))
            is_done = join_object(layout, &by_key, key_of(path, sort), i);
    }
    map_release(&wholes);
    map_release(&by_key);
    return is_done || error_no_memory(err);
}

struct draft {
    struct counter_def *counters;
    size_t count, capacity;
    struct map by_name;
};

static bool add_counter(struct draft *draft, struct blg_path *path)
{
    uint64_t name = hash_text_lower(path->counter);

    if (!map_get(&draft->by_name, name, &path->column)) {
        path->column = (uint32_t)draft->count;
        if (!ARRAY_RESERVE(draft->counters, draft->capacity, draft->count + 1) ||
            !map_put(&draft->by_name, name, path->column))
            return false;
        draft->counters[draft->count++] = (struct counter_def){path->counter.data};
    }

    /* A path whose instance was not there yet may know neither. */
    assert(draft->counters);
    struct counter_def *counter = &draft->counters[path->column];
    if (counter->type == 0)
        counter->type = path->type->code;
    if (counter->frequency == 0 && path->type->second != SECOND_NONE)
        counter->frequency = path->frequency;
    return true;
}

static bool describe(struct blg_layout *layout, struct blg_object *object,
                     struct perf_schemas *schemas, struct error *err)
{
    const struct blg_path *first = &layout->paths[object->first];
    struct draft draft = {0};
    uint32_t at = object->first;

    while (at != BLG_NO_PATH && add_counter(&draft, &layout->paths[at]))
        at = layout->paths[at].next;
    if (at != BLG_NO_PATH)
        error_no_memory(err);
    else
        object->schema = perf_schemas_intern(schemas,
                                             &(struct schema){
                                                 .name = first->object.data,
                                                 .has_instances = first->instance.size > 0,
                                                 .counters = draft.counters,
                                                 .counter_count = draft.count,
                                             },
                                             err);
    free(draft.counters);
    map_release(&draft.by_name);
    return object->schema != NULL;
}

bool blg_layout_load(struct blg_layout *layout, struct bytes message, struct perf_schemas *schemas,
                     struct error *err)
{
    blg_layout_release(layout);

    bool is_done = read_paths(layout, message, err) && gather_objects(layout, err);
    for (size_t i = 0; is_done && i < layout->object_count; i++) {
        struct blg_object *object = &layout->objects[i];

        is_done =
            layout->paths[object->first].is_whole_object || describe(layout, object, schemas, err);
    }
    if (!is_done)
        blg_layout_release(layout);
    return is_done;
}
