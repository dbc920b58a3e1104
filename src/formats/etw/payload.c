#include "formats/etw/payload.h"

#include "base/json.h"
#include "formats/etw/scalar.h"
#include "formats/payload_value.h"

struct walk {
    struct etw_payload *payload;
    const struct etw_field *fields;
    const struct etl_record *record;
    struct cursor cursor;
};

void etw_payload_release(struct etw_payload *payload)
{
    buffer_release(&payload->texts);
    buffer_release(&payload->element);
    payload->count = 0;
}

static bool can_go_on(const struct walk *walk)
{
    return !walk->cursor.failed && !walk->payload->texts.failed;
}

static uint64_t take_amount(struct walk *walk, struct etw_amount amount)
{
    switch (amount.source) {
    case ETW_FIXED:
        return amount.number;
    case ETW_IN_FIELD:
        return walk->payload->numbers[amount.number];
    case ETW_PREFIXED:
        return cursor_u16(&walk->cursor);
    default:
        return ETW_NO_LENGTH;
    }
}

static bool is_string_of_characters(const struct etw_field *field)
{
    return field->meaning == ETW_AS_TEXT && field->count.source != ETW_UNSTATED &&
           (field->type == ETW_U8 || field->type == ETW_I8 || field->type == ETW_U16);
}

static bool is_array(const struct etw_field *field)
{
    return field->count.source != ETW_UNSTATED && !is_string_of_characters(field);
}

static struct value take_scalar(struct walk *walk, size_t index, struct buffer *texts)
{
    const struct etw_field *field = &walk->fields[index];
    struct etw_scalar scalar = {field->type, field->meaning, take_amount(walk, field->length),
                                walk->record->pointer_size};

    if (is_string_of_characters(field)) {
        scalar.type = field->type == ETW_U16 ? ETW_UTF16 : ETW_ANSI;
        scalar.length = take_amount(walk, field->count);
    }

    struct value value = etw_scalar_take(&walk->cursor, scalar, texts);
    walk->payload->numbers[index] = value.type == VALUE_LONG ? (uint32_t)value.integer : 0;
    return value;
}

/* --- Arrays, which become JSON -------------------------------------------------------------- */

static void add_json_array(struct walk *walk, size_t index);

static void add_json_element(struct walk *walk, size_t index)
{
    const struct etw_field *field = &walk->fields[index];
    struct buffer *out = &walk->payload->texts;

    if (field->type != ETW_STRUCT) {
        buffer_truncate(&walk->payload->element, 0);
        payload_add_json(out, take_scalar(walk, index, &walk->payload->element));
        return;
    }
    buffer_add_byte(out, '{');
    for (size_t i = index + 1; i <= index + field->inner_count && can_go_on(walk);
         i += (size_t)1 + walk->fields[i].inner_count) {
        buffer_add_string(out, i > index + 1 ? "," : "");
        json_add_string(out, text_from(walk->fields[i].name));
        buffer_add_byte(out, ':');
        if (is_array(&walk->fields[i]))
            add_json_array(walk, i);
        else
            add_json_element(walk, i);
    }
    buffer_add_byte(out, '}');
}

static void add_json_array(struct walk *walk, size_t index)
{
    struct buffer *out = &walk->payload->texts;
    uint64_t count = take_amount(walk, walk->fields[index].count);

    buffer_add_byte(out, '[');
    for (uint64_t i = 0; i < count && can_go_on(walk); i++) {
        buffer_add_string(out, i > 0 ? "," : "");
        add_json_element(walk, index);
    }
    buffer_add_byte(out, ']');
}

/* --- Fields --------------------------------------------------------------------------------- */

static void add_field(struct etw_payload *payload, struct text name, struct value value)
{
    if (payload->count == EVENT_MAX_FIELDS)
        payload->passed_limit = EVENT_FIELDS_LIMIT;
    else if (payload->texts.failed)
        payload->passed_limit = EVENT_TEXT_LIMIT;
    else
        payload->fields[payload->count++] = (struct field){name, value};
}

static struct text join_names(struct buffer *texts, struct text outer, struct text inner)
{
    size_t size = outer.size + 1 + inner.size;
    char *room = outer.size > 0 && inner.size > 0 ? buffer_reserve(texts, size) : NULL;

    if (!room)
        return inner;
    memcpy(room, outer.data, outer.size);
    room[outer.size] = '.';
    memcpy(room + outer.size + 1, inner.data, inner.size);
    texts->size += size;
    return (struct text){room, size};
}

static void read_fields(struct walk *walk, size_t first, size_t end, struct text outer)
{
    struct buffer *texts = &walk->payload->texts;
    uint8_t version = walk->record->version;

    for (size_t i = first; i < end && can_go_on(walk);
         i += (size_t)1 + walk->fields[i].inner_count) {
        const struct etw_field *field = &walk->fields[i];

        if (version < field->since || (field->before > 0 && version >= field->before))
            continue;

        struct text name = join_names(texts, outer, text_from(field->name));
        size_t start = texts->size;
        struct value value;
        if (is_array(field)) {
            add_json_array(walk, i);
            value = value_string(text_skip(buffer_text(texts), start));
        } else if (field->type == ETW_STRUCT) {
            read_fields(walk, i + 1, i + 1 + field->inner_count, name);
            continue;
        } else {
            value = take_scalar(walk, i, texts);
        }
        if (name.size > 0 && !walk->cursor.failed)
            add_field(walk->payload, name, value);
    }
}

void etw_payload_read(struct etw_payload *payload, const struct etw_form *form,
                      const struct etl_record *record)
{
    struct walk walk = {payload, form->fields, record, {.bytes = record->payload}};

    payload->count = 0;
    payload->passed_limit = form->passed_limit;
    payload->texts.limit = payload->element.limit = EVENT_MAX_TEXT_BYTES;
    buffer_truncate(&payload->texts, 0);
    /* All at once, since fields point into it. What is not written to costs no memory. */
    buffer_reserve(&payload->texts, EVENT_MAX_TEXT_BYTES);
    read_fields(&walk, 0, form->field_count, (struct text){0});
}

static const struct field *find_field(const struct etw_payload *payload, struct text name)
{
    for (size_t i = 0; i < payload->count; i++) {
        if (payload->fields[i].name.size == name.size && text_equal(payload->fields[i].name, name))
            return &payload->fields[i];
    }
    return NULL;
}

struct value etw_payload_find(const struct etw_payload *payload, const char *name)
{
    const struct field *field = find_field(payload, text_from(name));

    return field ? field->value : (struct value){VALUE_NULL};
}

static void add_unless_taken(struct etw_payload *payload, struct text name, struct value value)
{
    if (!find_field(payload, name))
        add_field(payload, name, value);
}

static void add_activity(struct etw_payload *payload, struct text name, struct guid activity)
{
    size_t start = payload->texts.size;

    if (guid_equal(activity, (struct guid){0}))
        return;
    buffer_add_string(&payload->texts, guid_text(activity).string);
    add_unless_taken(payload, name, value_string(text_skip(buffer_text(&payload->texts), start)));
}

void etw_payload_add_header(struct etw_payload *payload, const struct etl_record *record)
{
    if (record->tid >= 0)
        add_unless_taken(payload, TEXT_OF("tid"), value_long(record->tid));
    add_unless_taken(payload, TEXT_OF("version"), value_long(record->version));
    if (record->kind != ETL_EVENT)
        return;
    add_unless_taken(payload, TEXT_OF("level"), value_long(record->level));
    add_unless_taken(payload, TEXT_OF("opcode"), value_long(record->opcode));
    add_activity(payload, TEXT_OF("activity_id"), record->activity);
    add_activity(payload, TEXT_OF("related_activity_id"),
                 guid_take(&(struct cursor){.bytes = record->related_activity}));
}
