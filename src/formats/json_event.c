#include "formats/json_event.h"

#include "base/calendar.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 16, MAX_TIME_BYTES = 48 };

/* --- Times ---------------------------------------------------------------------------------- */

/* Seconds since 1970, or a thousandth, millionth or billionth of them: whichever gives a year
 * before 2200. */
static bool time_of_number(struct value value, int64_t *time_ns)
{
    const double max_seconds = 7258118400;
    double number = value.type == VALUE_REAL ? value.real : (double)value.integer;

    for (int64_t unit_ns = NS_PER_SECOND; unit_ns > 0 && number >= 0; unit_ns /= 1000) {
        if (number * (double)unit_ns >= max_seconds * NS_PER_SECOND)
            continue;
        /* A double of seconds is right to the microsecond. */
        *time_ns = value.type == VALUE_REAL
                       ? (int64_t)(number * (double)unit_ns / 1000 + 0.5) * 1000
                       : value.integer * unit_ns;
        return true;
    }
    return false;
}

/* Logs bend RFC 3339: a space for the T, a comma for the point, +0100, or no zone. */
static bool time_of_text(struct json_event *self, struct text text, int64_t *time_ns)
{
    enum { DATE_SIZE = 10, SECONDS_END = 19, ZONE_SIZE = 5 };
    char string[MAX_TIME_BYTES + sizeof "+00:00"];
    size_t size = SECONDS_END;

    if (text.size < SECONDS_END || text.size > MAX_TIME_BYTES)
        return false;
    while (size < text.size && text.data[size] != '\0' && strchr(".,0123456789", text.data[size]))
        size++;
    memcpy(string, text.data, size);
    string[DATE_SIZE] = string[DATE_SIZE] == ' ' ? 'T' : string[DATE_SIZE];
    if (size > SECONDS_END && string[SECONDS_END] == ',')
        string[SECONDS_END] = '.';

    struct text zone = text_trim(text_skip(text, size));
    self->lacks_zone = zone.size == 0;
    if (self->lacks_zone || text_alike(zone, TEXT_OF("UTC")))
        zone = TEXT_OF("Z");
    for (size_t i = 0; i < zone.size; i++) {
        if (i == 3 && zone.size == ZONE_SIZE)
            string[size++] = ':';
        string[size++] = zone.data[i];
    }
    if (!calendar_parse_rfc3339((struct text){string, size}, time_ns))
        return false;
    if (self->lacks_zone)
        *time_ns = zone_moment(&self->zone, *time_ns, self->event.time_ns - 60 * NS_PER_SECOND);
    return true;
}

static bool read_time(struct json_event *self, const struct field *field, struct error *err)
{
    struct value value = field->value;
    int64_t integer;
    int64_t time_ns;

    if (value.type == VALUE_STRING && text_to_i64(value.text, &integer))
        value = value_long(integer);
    if (value.type == VALUE_STRING)
        self->has_time = time_of_text(self, text_trim(value.text), &time_ns);
    else if (value.type == VALUE_LONG || value.type == VALUE_REAL)
        self->has_time = time_of_number(value, &time_ns);
    if (!self->has_time)
        return error_set(err,
                         "%.*s is no time: expected 2026-01-05T10:00:00Z, or a number of seconds "
                         "or milliseconds since 1970",
                         TEXT_ARGS(field->name));
    self->event.time_ns = time_ns;
    return true;
}

/* --- Fields --------------------------------------------------------------------------------- */

static int add_dumped(const char *data, size_t size, void *texts)
{
    buffer_add(texts, (struct text){data, size});
    return 0;
}

/* The texts may yet move, so what is kept there is a size without an address until the end. */
static struct text kept_since(const struct json_event *self, size_t start)
{
    return (struct text){NULL, self->texts.size - start};
}

static struct value value_of(struct json_event *self, json_t *json)
{
    size_t start = self->texts.size;

    switch (json_typeof(json)) {
    case JSON_STRING:
        return value_string((struct text){json_string_value(json), json_string_length(json)});
    case JSON_INTEGER:
        return value_long(json_integer_value(json));
    case JSON_REAL:
        return value_real(json_real_value(json));
    case JSON_TRUE:
    case JSON_FALSE:
        return (struct value){VALUE_BOOL, .integer = json_is_true(json)};
    case JSON_NULL:
        return (struct value){VALUE_NULL};
    default:
        json_dump_callback(json, add_dumped, &self->texts, JSON_COMPACT);
        return value_string(kept_since(self, start));
    }
}

static void add_fields(struct json_event *self, json_t *object)
{
    struct level {
        json_t *object;
        void *member;
    } levels[MAX_DEPTH] = {{object, json_object_iter(object)}};
    size_t depth = 1;

    while (depth > 0 && !self->texts.failed) {
        struct level *level = &levels[depth - 1];
        json_t *json = json_object_iter_value(level->member);
        size_t start = self->texts.size;

        if (json_is_object(json) && depth < MAX_DEPTH) {
            levels[depth++] = (struct level){json, json_object_iter(json)};
            continue;
        }
        if (json && self->event.field_count == EVENT_MAX_FIELDS) {
            self->event.passed_limit = EVENT_FIELDS_LIMIT;
            return;
        }
        for (size_t i = 0; json && i < depth; i++) {
            buffer_add_string(&self->texts, i > 0 ? "." : "");
            buffer_add_string(&self->texts, json_object_iter_key(levels[i].member));
        }
        if (json) {
            struct field *field = &self->fields[self->event.field_count++];

            field->name = kept_since(self, start);
            field->value = value_of(self, json);
        } else if (--depth > 0) {
            level--;
        }
        level->member = json_object_iter_next(level->object, level->member);
    }
}

static void give_address(struct text *text, struct text *texts)
{
    if (text->data)
        return;
    *text = text_head(*texts, text->size);
    *texts = text_skip(*texts, text->size);
}

/* False if the field stays a field. */
static bool fill_member(struct event *event, const struct field *field)
{
    struct value value = field->value;
    struct text *text = text_is(field->name, "provider") ? &event->provider
                        : text_is(field->name, "name")   ? &event->name
                                                         : NULL;
    int64_t *integer = text_is(field->name, "id")    ? &event->id
                       : text_is(field->name, "pid") ? &event->pid
                                                     : NULL;

    if (text && value.type == VALUE_STRING)
        *text = value.text;
    else if (integer && value.type == VALUE_LONG && value.integer >= 0)
        *integer = value.integer;
    else
        return false;
    return true;
}

/* The time counts even where it lies past the limit on fields. */
static bool read_far_time(struct json_event *self, json_t *object, struct text name,
                          struct error *err)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *json = json_object_iter_value(at);

        if ((json_is_string(json) || json_is_number(json)) &&
            text_alike(text_from(json_object_iter_key(at)), name))
            return read_time(self, &(struct field){name, value_of(self, json)}, err);
    }
    return true;
}

bool json_event_read(struct json_event *reader, json_t *object, struct error *err)
{
    struct text time_name = text_from(reader->time_field ? reader->time_field : "timestamp");
    struct event *event = &reader->event;
    size_t kept = 0;

    *event = (struct event){event->time_ns, .id = -1, .pid = -1, .fields = reader->fields};
    reader->has_time = reader->lacks_zone = false;
    reader->texts.limit = JSON_EVENT_MAX_TEXTS;
    buffer_truncate(&reader->texts, 0);
    add_fields(reader, object);
    if (reader->texts.failed)
        return error_set(err, "its names and arrays pass the limit of %d MiB",
                         JSON_EVENT_MAX_TEXTS >> 20);

    struct text texts = buffer_text(&reader->texts);
    for (size_t i = 0; i < event->field_count; i++) {
        struct field field = reader->fields[i];

        give_address(&field.name, &texts);
        if (field.value.type == VALUE_STRING)
            give_address(&field.value.text, &texts);

        bool is_time = !reader->has_time && text_alike(field.name, time_name);
        if (is_time && !read_time(reader, &field, err))
            return false;
        if (!(is_time && text_is(field.name, "timestamp")) && !fill_member(event, &field))
            reader->fields[kept++] = field;
    }
    event->field_count = kept;
    if (event->passed_limit && !reader->has_time && !read_far_time(reader, object, time_name, err))
        return false;
    return reader->has_time || !reader->time_field ||
           error_set(err, "it has no %s", reader->time_field);
}

void json_event_release(struct json_event *reader)
{
    buffer_release(&reader->texts);
}

/* --- Lines ---------------------------------------------------------------------------------- */

static bool check_line(struct text line, struct error *err)
{
    size_t count = 0;
    bool is_quoted = false;

    for (size_t i = 0; line.size > JSON_EVENT_MAX_VALUES && i < line.size; i++) {
        char byte = line.data[i];

        is_quoted ^= byte == '"';
        i += byte == '\\';
        count += !is_quoted && (byte == ',' || byte == '[' || byte == '{');
    }
    return count <= JSON_EVENT_MAX_VALUES ||
           error_set(err, "the line has more than the limit of %d values", JSON_EVENT_MAX_VALUES);
}

json_t *json_event_parse(struct text line, size_t flags, struct error *err)
{
    json_error_t why;

    if (!check_line(line, err))
        return NULL;

    json_t *json = json_loadb(line.data, line.size, flags, &why);
    if (!json && json_error_code(&why) == json_error_numeric_overflow)
        json = json_loadb(line.data, line.size, flags | JSON_DECODE_INT_AS_REAL, &why);
    if (!json && json_error_code(&why) == json_error_stack_overflow)
        error_format(err, "the line is deeper than the limit of %d levels", JSON_PARSER_MAX_DEPTH);
    else if (!json)
        error_format(err, "not JSON: %s", why.text);
    return json;
}
