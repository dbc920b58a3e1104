#include "history/object.h"

#include "base/hash.h"
#include "base/utf8.h"

#include <stdlib.h>

/* A schema's names can come from any file, so they are made valid here. */
static void add_string(struct buffer *out, const char *string)
{
    for (struct text rest = text_from(string); rest.size > 0;)
        buffer_add_character(out, utf8_next(&rest));
    buffer_add_byte(out, '\0');
}

static void add_names(struct buffer *out, const char *name, const char *help, struct alias alias)
{
    add_string(out, name);
    add_string(out, help);
    add_string(out, alias.local_name);
    varint_add(out, alias.index);
}

void object_encode(struct buffer *out, const char *host, const struct schema *schema)
{
    add_string(out, host);
    add_names(out, schema->name, schema->help, schema->alias);
    varint_add(out, schema->has_instances);
    varint_add(out, schema->counter_count);
    for (size_t i = 0; i < schema->counter_count; i++) {
        const struct counter_def *counter = &schema->counters[i];

        add_names(out, counter->name, counter->help, counter->alias);
        varint_add(out, counter->type);
        varint_add(out, counter->unit);
        varint_add(out, counter->total + (counter->is_running_total ? RULE_IS_RUNNING_TOTAL : 0U));
        varint_add(out, counter->frequency);
    }
}

static const char *take_string(struct cursor *cursor)
{
    struct text rest = bytes_as_text(bytes_skip(cursor->bytes, cursor->at));
    struct text string = text_head(rest, text_find(rest, '\0'));

    cursor->failed |= !utf8_is_valid(string);
    return cursor_skip(cursor, string.size + 1) ? string.data : "";
}

static void take_names(struct cursor *cursor, const char **name, const char **help,
                       struct alias *alias)
{
    *name = take_string(cursor);
    *help = take_string(cursor);

    const char *local_name = take_string(cursor);
    *alias = (struct alias){*local_name ? local_name : NULL, (uint32_t)varint_take(cursor)};
}

/* Units are for people, so one that came later than this program is no mistake. */
static bool take_counter(struct cursor *cursor, struct counter_def *counter, struct recipe *recipe)
{
    take_names(cursor, &counter->name, &counter->help, &counter->alias);
    counter->type = (uint32_t)varint_take(cursor);

    uint64_t unit = varint_take(cursor);
    uint64_t rule = varint_take(cursor);
    uint64_t total = rule % RULE_IS_RUNNING_TOTAL;
    counter->unit = unit <= UNIT_MEGAHERTZ ? (enum unit)unit : UNIT_NONE;
    counter->total = total <= TOTAL_NONE ? (enum total_rule)total : TOTAL_NONE;
    counter->is_running_total = rule & RULE_IS_RUNNING_TOTAL;
    counter->frequency = varint_take(cursor);

    const struct counter_type *type = counter_type_find(counter->type);
    if (!type)
        return false;
    *recipe = (struct recipe){type, schema_frequency(counter),
                              type->second != SECOND_NONE || counter->is_running_total};
    return !cursor->failed;
}

static bool take_object(struct cursor *cursor, struct object *object)
{
    enum { MIN_COUNTER_BYTES = 8 };
    struct schema *schema = &object->schema;

    object->host = take_string(cursor);
    take_names(cursor, &schema->name, &schema->help, &schema->alias);
    schema->has_instances = varint_take(cursor) != 0;

    uint64_t count = varint_take(cursor);
    if (count == 0 || count > cursor_left(cursor) / MIN_COUNTER_BYTES)
        return false;
    schema->counter_count = (size_t)count;
    schema->counters = object->counters = calloc(schema->counter_count, sizeof *object->counters);
    object->recipes = calloc(schema->counter_count, sizeof *object->recipes);
    object->keys = calloc(schema->counter_count, sizeof *object->keys);
    if (!object->counters || !object->recipes || !object->keys)
        return false;

    uint64_t key =
        hash_pair(hash_text(text_from(object->host)), hash_text(text_from(schema->name)));
    for (size_t i = 0; i < count; i++) {
        if (!take_counter(cursor, &object->counters[i], &object->recipes[i]))
            return false;
        object->keys[i] = hash_pair(key, hash_text(text_from(object->counters[i].name)));
    }
    return true;
}

struct object *object_decode(struct bytes bytes)
{
    struct object *object = calloc(1, sizeof *object);

    if (!object)
        return NULL;
    object->encoded.limit = OBJECT_MAX_BYTES;
    buffer_add(&object->encoded, bytes_as_text(bytes));
    if (take_object(&(struct cursor){.bytes = bytes_from_text(buffer_text(&object->encoded))},
                    object))
        return object;
    object_free(object);
    return NULL;
}

void object_free(struct object *object)
{
    if (!object)
        return;
    buffer_release(&object->encoded);
    free(object->counters);
    free(object->recipes);
    free(object->keys);
    free(object);
}
