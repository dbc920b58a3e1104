#include "web/answer.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"
#include "web/transcript.h"

struct table {
    const struct query_result *result;
    struct buffer *json;
    size_t max_size; /* of the JSON with its rows */
    size_t row_count;
    bool is_cut;
    struct buffer cell;
};

static const char *const role_names[] = {
    [ROLE_PLAIN] = "plain",        [ROLE_WINDOW] = "window",       [ROLE_KEY] = "key",
    [ROLE_ADDITIVE] = "aggregate", [ROLE_AGGREGATE] = "aggregate", [ROLE_FIELDS] = "plain",
};

static void add_columns(struct buffer *json, const struct query_result *result)
{
    buffer_add_string(json, "\"columns\":[");
    for (size_t i = 0; i < result->column_count; i++) {
        const struct query_column *column = &result->columns[i];

        buffer_add_string(json, i > 0 ? ",{\"name\":" : "{\"name\":");
        json_add_string(json, text_from(column->name));
        buffer_add_format(
            json, ",\"type\":\"%s\",\"role\":\"%s\"}",
            query_type_name(column->role == ROLE_FIELDS ? TYPE_DYNAMIC : column->type),
            role_names[column->role]);
    }
    buffer_add_byte(json, ']');
}

static void add_member(struct buffer *json, const char *name, const char *value)
{
    buffer_add_format(json, ",\"%s\":", name);
    if (value)
        json_add_string(json, text_from(value));
    else
        buffer_add_string(json, "null");
}

static void add_chart(struct buffer *json, struct query_chart chart)
{
    static const char *const stackings[] = {
        [STACKING_STACKED] = "stacked", [STACKING_UNSTACKED] = "unstacked"};

    if (chart.kind == CHART_NONE) {
        buffer_add_string(json, "null");
        return;
    }
    buffer_add_format(json, "{\"kind\":\"%s\"", query_chart_name(chart.kind));
    add_member(json, "stacking", stackings[chart.stacking]);
    add_member(json, "title", chart.title);
    add_member(json, "xtitle", chart.x_title);
    add_member(json, "ytitle", chart.y_title);
    buffer_add_byte(json, '}');
}

static void add_milliseconds(struct buffer *json, int64_t time_ns)
{
    int64_t whole_ms = time_ns / NS_PER_MS;

    if (time_ns % NS_PER_MS == 0)
        number_add_i64(json, whole_ms);
    else
        number_add_exact(json, (double)whole_ms + (double)(time_ns % NS_PER_MS) / NS_PER_MS);
}

/* A time is a number only where its column's type says what that number is. */
static void add_value(struct table *self, struct value value, enum value_type column_type)
{
    if (value.type == VALUE_NULL || (value.type == VALUE_REAL && !isfinite(value.real))) {
        buffer_add_string(self->json, "null");
    } else if (value.type == VALUE_REAL) {
        number_add_exact(self->json, value.real);
    } else if (value.type == VALUE_STRING) {
        json_add_string(self->json, value.text);
    } else if (value.type != VALUE_DATETIME && value.type != VALUE_TIMESPAN) {
        query_add_value(self->json, value);
    } else if (value.type == column_type) {
        add_milliseconds(self->json, value.integer);
    } else {
        buffer_truncate(&self->cell, 0);
        query_add_value(&self->cell, value);
        json_add_string(self->json, buffer_text(&self->cell));
        self->json->failed |= self->cell.failed;
    }
}

static void add_fields(struct table *self, struct value fields)
{
    size_t count = 0;

    buffer_add_byte(self->json, '{');
    for (struct field field; fields.type != VALUE_NULL && query_next_field(&fields.text, &field);) {
        buffer_add_string(self->json, count++ > 0 ? "," : "");
        json_add_string(self->json, field.name);
        buffer_add_byte(self->json, ':');
        add_value(self, field.value, TYPE_DYNAMIC);
    }
    buffer_add_byte(self->json, '}');
}

static void add_row(struct table *self, const struct row_batch *rows, size_t row)
{
    buffer_add_string(self->json, self->row_count++ > 0 ? ",[" : "[");
    for (size_t i = 0; i < self->result->column_count; i++) {
        const struct query_column *column = &self->result->columns[i];

        buffer_add_string(self->json, i > 0 ? "," : "");
        if (column->role == ROLE_FIELDS)
            add_fields(self, column_get(&rows->columns[i], row));
        else
            add_value(self, column_get(&rows->columns[i], row), column->type);
    }
    buffer_add_byte(self->json, ']');
}

static bool on_rows(void *context, const struct row_batch *rows, struct error *err)
{
    struct table *self = context;

    (void)err;
    for (size_t row = 0; row < rows->row_count && !self->is_cut; row++) {
        self->is_cut = self->row_count == ANSWER_MAX_ROWS || self->json->size > self->max_size ||
                       self->json->failed;
        if (!self->is_cut)
            add_row(self, rows, row);
    }
    return true;
}

enum outcome answer_add(struct buffer *json, struct inquiry inquiry, struct log *log,
                        struct answer_report *report)
{
    size_t room = (json->limit - json->size) / 2;
    struct table table = {query_result(inquiry.query), json,
                          json->size + (room < ANSWER_MAX_BYTES ? room : ANSWER_MAX_BYTES),
                          .cell = {.limit = ANSWER_MAX_BYTES}};
    struct buffer warnings = {0};
    struct transcript transcript;

    transcript_start(&transcript, &warnings, log);
    inquiry.file.log = &transcript.log;
    inquiry.on_rows = on_rows;
    inquiry.on_pause = NULL;
    inquiry.context = &table;
    inquiry.has_enough = &table.is_cut;
    add_columns(json, table.result);
    buffer_add_string(json, ",\"rows\":[");

    enum outcome outcome = inquiry_run(&inquiry, &transcript.log);
    buffer_add_format(json, "],\"truncated\":%s,\"chart\":", table.is_cut ? "true" : "false");
    add_chart(json, table.result->chart);
    buffer_add_string(json, ",\"warnings\":");
    transcript_add_json(json, buffer_text(&warnings));
    *report = (struct answer_report){transcript.failure, table.is_cut};
    buffer_release(&warnings);
    buffer_release(&table.cell);
    return outcome;
}
