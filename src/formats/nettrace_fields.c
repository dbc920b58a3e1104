#include "base/array.h"
#include "base/calendar.h"
#include "base/encoding.h"
#include "base/guid.h"
#include "formats/nettrace_kind.h"
#include "formats/payload_value.h"

#include <math.h>
#include <stdlib.h>

struct decoder {
    struct cursor payload;
    uint32_t pointer_size;
    struct nettrace_fields *fields;
};

void nettrace_take_string(struct cursor *cursor, struct buffer *utf8)
{
    struct bytes units = cursor_utf16(cursor);

    if (!cursor->failed)
        encoding_add(utf8, bytes_as_text(units), ENCODING_UTF16_LE);
}

/* The buffer can still move, so a text has only its size. */
static struct value take_text(struct cursor *payload, uint32_t type, struct buffer *texts)
{
    size_t start = texts->size;

    if (type == NETTRACE_STRING)
        nettrace_take_string(payload, texts);
    else if (type == NETTRACE_GUID)
        buffer_add_string(texts, guid_text(guid_take(payload)).string);
    else
        encoding_add(texts, bytes_as_text(cursor_take(payload, 2)), ENCODING_UTF16_LE);
    return value_string((struct text){NULL, texts->size - start});
}

static struct value take_plain(struct decoder *self, uint32_t type, struct buffer *texts)
{
    struct cursor *payload = &self->payload;
    struct value value = {VALUE_NULL};

    if (type == NETTRACE_POINTER)
        type = self->pointer_size == 4 ? NETTRACE_U32 : NETTRACE_U64;
    switch (type) {
    case NETTRACE_BOOL:
        return (struct value){VALUE_BOOL, .integer = cursor_u32(payload) != 0};
    case NETTRACE_I8:
        return value_long((int8_t)cursor_u8(payload));
    case NETTRACE_U8:
        return value_long(cursor_u8(payload));
    case NETTRACE_I16:
        return value_long((int16_t)cursor_u16(payload));
    case NETTRACE_U16:
        return value_long(cursor_u16(payload));
    case NETTRACE_I32:
        return value_long((int32_t)cursor_u32(payload));
    case NETTRACE_U32:
        return value_long(cursor_u32(payload));
    case NETTRACE_I64:
    case NETTRACE_U64:
        return value_long((int64_t)cursor_u64(payload));
    case NETTRACE_FLOAT:
    case NETTRACE_DOUBLE:
        return payload_take_real(payload, type == NETTRACE_FLOAT);
    case NETTRACE_TIME:
        if (calendar_from_filetime(cursor_u64(payload), &value.integer))
            value.type = VALUE_DATETIME;
        return value;
    case NETTRACE_CHAR:
    case NETTRACE_GUID:
    case NETTRACE_STRING:
        return take_text(payload, type, texts);
    default: /* its size is unknown, and so is the place of all that follows */
        payload->failed = true;
        return value;
    }
}

static void add_element(struct decoder *self, uint32_t type)
{
    struct buffer *element = &self->fields->element;

    buffer_truncate(element, 0);
    struct value value = take_plain(self, type, element);
    if (value.type == VALUE_STRING)
        value.text = buffer_text(element);
    payload_add_json(&self->fields->texts, value);
}

/* An element that is a structure becomes an array of its members. */
static void add_array(struct decoder *self, const struct nettrace_member *array)
{
    struct buffer *json = &self->fields->texts;
    const struct nettrace_member *first = array + 1;
    bool is_structure = array->span > 1 + first->span;
    uint16_t count = cursor_u16(&self->payload);

    buffer_add_byte(json, '[');
    for (uint16_t i = 0; i < count && !self->payload.failed; i++) {
        buffer_add_string(json, i > 0 ? "," : "");
        buffer_add_string(json, is_structure ? "[" : "");
        for (uint32_t at = 0; at < array->span; at += 1 + first[at].span) {
            buffer_add_string(json, at > 0 ? "," : "");
            if (first[at].type == NETTRACE_ARRAY)
                add_array(self, &first[at]);
            else
                add_element(self, first[at].type);
        }
        buffer_add_string(json, is_structure ? "]" : "");
    }
    buffer_add_byte(json, ']');
}

static struct value take_member(struct decoder *self, const struct nettrace_member *member)
{
    struct buffer *texts = &self->fields->texts;
    size_t start = texts->size;

    if (member->type != NETTRACE_ARRAY)
        return take_plain(self, member->type, texts);
    add_array(self, member);
    return value_string((struct text){NULL, texts->size - start});
}

void nettrace_fields_decode(struct nettrace_fields *fields, const struct nettrace_kind *kind,
                            struct bytes payload)
{
    struct decoder self = {{payload}, kind->pointer_size, fields};

    fields->count = 0;
    fields->texts.limit = fields->element.limit = EVENT_MAX_TEXT_BYTES;
    buffer_truncate(&fields->texts, 0);
    if (!ARRAY_RESERVE(fields->all, fields->capacity, kind->member_count))
        return;
    for (size_t at = 0; at < kind->member_count; at += 1 + kind->members[at].span) {
        struct value value = take_member(&self, &kind->members[at]);

        if (self.payload.failed || fields->texts.failed)
            break;
        fields->all[fields->count++] = (struct field){kind->members[at].name, value};
    }
    fields->passed_limit = fields->texts.failed ? EVENT_TEXT_LIMIT : kind->passed_limit;

    struct text rest = buffer_text(&fields->texts);
    for (size_t i = 0; i < fields->count; i++) {
        struct value *value = &fields->all[i].value;

        if (value->type == VALUE_STRING) {
            value->text.data = rest.data;
            rest = text_skip(rest, value->text.size);
        }
    }
}

struct value nettrace_fields_find(const struct nettrace_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++) {
        struct text outer = fields->all[i].name;

        if (text_strip_suffix(&outer, name) && (outer.size == 0 || text_strip_suffix(&outer, ".")))
            return fields->all[i].value;
    }
    return (struct value){VALUE_NULL};
}

struct text nettrace_fields_text(const struct nettrace_fields *fields, const char *name)
{
    struct value value = nettrace_fields_find(fields, name);

    return value.type == VALUE_STRING ? value.text : (struct text){0};
}

double nettrace_fields_number(const struct nettrace_fields *fields, const char *name)
{
    struct value value = nettrace_fields_find(fields, name);

    if (value.type == VALUE_LONG)
        return (double)value.integer;
    return value.type == VALUE_REAL ? value.real : NAN;
}

void nettrace_fields_release(struct nettrace_fields *fields)
{
    free(fields->all);
    buffer_release(&fields->texts);
    buffer_release(&fields->element);
    *fields = (struct nettrace_fields){0};
}
