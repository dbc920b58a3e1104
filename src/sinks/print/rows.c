#include "sinks/print/rows.h"

#include "base/calendar.h"
#include "base/json.h"
#include "base/number.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    HELD_BYTES = 256 << 10,
    MAX_TEXT_BYTES = 1 << 30,
    MAX_WIDTH = 60, /* a longer cell is printed whole, and pushes the rest of its row aside */
};

struct row_printer {
    const struct query_result *result;
    enum print_format format;
    bool has_header;
    struct buffer out;
    struct buffer cell;
    struct buffer inner;
    struct buffer held; /* a table's cells, each ended by a line feed */
    size_t widths[];
};

/* --- Values --------------------------------------------------------------------------------- */

/* As a counter's time is printed, unless it has more digits. */
static void add_plain(struct buffer *out, struct value value)
{
    if (value.type == VALUE_DATETIME && value.integer >= 0 && value.integer % NS_PER_MS == 0)
        buffer_add_string(out, calendar_rfc3339(value.integer).string);
    else if (value.type == VALUE_REAL && isfinite(value.real))
        number_add_exact(out, value.real);
    else
        query_add_value(out, value);
}

static void add_json(struct row_printer *self, struct buffer *out, struct value value)
{
    if (value.type == VALUE_NULL) {
        buffer_add_string(out, "null");
    } else if (value.type == VALUE_BOOL) {
        buffer_add_string(out, value.integer ? "true" : "false");
    } else if (value.type == VALUE_LONG || value.type == VALUE_LABELS ||
               (value.type == VALUE_REAL && isfinite(value.real))) {
        add_plain(out, value);
    } else {
        buffer_truncate(&self->inner, 0);
        add_plain(&self->inner, value);
        json_add_string(out, buffer_text(&self->inner));
    }
}

/* The object's brace is the last byte of `out` if this is its first member. */
static void add_member(struct row_printer *self, struct buffer *out, struct field field)
{
    if (out->size > 0 && out->data[out->size - 1] != '{')
        buffer_add_byte(out, ',');
    json_add_string(out, field.name);
    buffer_add_byte(out, ':');
    add_json(self, out, field.value);
}

static void add_fields(struct row_printer *self, struct buffer *out, struct value fields)
{
    for (struct field field; fields.type != VALUE_NULL && query_next_field(&fields.text, &field);)
        add_member(self, out, field);
}

/* Valid until the next call. */
static struct text cell_of(struct row_printer *self, size_t column, struct value value)
{
    buffer_truncate(&self->cell, 0);
    if (self->result->columns[column].role == ROLE_FIELDS) {
        buffer_add_byte(&self->cell, '{');
        add_fields(self, &self->cell, value);
        buffer_add_byte(&self->cell, '}');
    } else if (self->format == PRINT_TABLE && value.type == VALUE_REAL && isfinite(value.real)) {
        number_add(&self->cell, value.real);
    } else {
        add_plain(&self->cell, value);
    }
    return buffer_text(&self->cell);
}

/* --- Layouts -------------------------------------------------------------------------------- */

static void add_json_row(struct row_printer *self, const struct row_batch *rows, size_t row)
{
    buffer_add_byte(&self->out, '{');
    for (size_t i = 0; i < self->result->column_count; i++) {
        const struct query_column *column = &self->result->columns[i];
        struct value value = column_get(&rows->columns[i], row);

        if (column->role == ROLE_FIELDS)
            add_fields(self, &self->out, value);
        else
            add_member(self, &self->out, (struct field){text_from(column->name), value});
    }
    buffer_add_string(&self->out, "}\n");
}

static bool has_any(struct text text, const char *bytes)
{
    for (; *bytes; bytes++) {
        if (text_find(text, *bytes) < text.size)
            return true;
    }
    return false;
}

/* Text that a spreadsheet would run as a formula gets an apostrophe, which keeps it text. Control
 * characters other than line ends and tabs could steer a terminal. */
static void add_sheet_cell(struct row_printer *self, size_t column, struct text text, bool is_text)
{
    bool is_formula = is_text && has_any(text_head(text_trim(text), 1), "=+-@");
    bool needs_quotes = is_formula || has_any(text, ",;\t\"\r\n");

    if (column > 0)
        buffer_add_byte(&self->out, self->format == PRINT_TSV ? '\t' : ',');
    buffer_add_string(&self->out, is_formula ? "\"'" : needs_quotes ? "\"" : "");
    while (text.size > 0) {
        uint32_t character = utf8_next(&text);
        bool is_layout = character == '\t' || character == '\r' || character == '\n';

        if (character == '"')
            buffer_add_byte(&self->out, '"');
        buffer_add_character(&self->out,
                             utf8_is_control(character) && !is_layout ? '?' : character);
    }
    buffer_add_string(&self->out, needs_quotes ? "\"" : "");
    if (column + 1 == self->result->column_count)
        buffer_add_string(&self->out, "\r\n");
}

static void hold_cell(struct row_printer *self, size_t column, struct text text)
{
    size_t start = self->held.size;

    buffer_add_printable(&self->held, text, '?');

    size_t width = utf8_width(text_skip(buffer_text(&self->held), start));
    if (self->widths[column] < width)
        self->widths[column] = width < MAX_WIDTH ? width : MAX_WIDTH;
    buffer_add_byte(&self->held, '\n');
}

static void add_cell(struct row_printer *self, size_t column, struct text text, bool is_text)
{
    if (self->format == PRINT_TABLE)
        hold_cell(self, column, text);
    else
        add_sheet_cell(self, column, text, is_text);
}

static void lay_out_held(struct row_printer *self)
{
    struct text rest = buffer_text(&self->held);
    size_t column = 0;
    int owed = 0; /* spaces, which a line does not end in */

    for (struct text cell; text_next_part(&rest, '\n', &cell);) {
        enum value_type type = self->result->columns[column].type;
        bool is_right = type == VALUE_LONG || type == VALUE_REAL;
        size_t width = utf8_width(cell);
        int padding = width < self->widths[column] ? (int)(self->widths[column] - width) : 0;

        owed += is_right ? padding : 0;
        if (cell.size > 0) {
            buffer_add_format(&self->out, "%*s", owed, "");
            buffer_add(&self->out, cell);
            owed = 0;
        }
        owed += 2 + (is_right ? 0 : padding);
        if (++column == self->result->column_count) {
            buffer_add_byte(&self->out, '\n');
            column = 0;
            owed = 0;
        }
    }
    buffer_truncate(&self->held, 0);
}

static void add_header(struct row_printer *self)
{
    if (self->has_header || self->format == PRINT_JSON)
        return;
    for (size_t i = 0; i < self->result->column_count; i++)
        add_cell(self, i, text_from(self->result->columns[i].name), true);
    self->has_header = true;
}

/* --- The printer ---------------------------------------------------------------------------- */

struct row_printer *row_printer_new(const struct query_result *result, enum print_format format)
{
    struct row_printer *self = calloc(1, sizeof *self + result->column_count * sizeof(size_t));
    const struct buffer empty = {.limit = MAX_TEXT_BYTES};

    if (self)
        *self = (struct row_printer){result, format, false, empty, empty, empty, empty};
    return self;
}

void row_printer_free(struct row_printer *printer)
{
    if (!printer)
        return;
    buffer_release(&printer->out);
    buffer_release(&printer->cell);
    buffer_release(&printer->inner);
    buffer_release(&printer->held);
    free(printer);
}

bool row_printer_add(struct row_printer *printer, const struct row_batch *rows, struct error *err)
{
    add_header(printer);
    for (size_t row = 0; row < rows->row_count; row++) {
        if (printer->format == PRINT_JSON)
            add_json_row(printer, rows, row);
        for (size_t i = 0; printer->format != PRINT_JSON && i < printer->result->column_count;
             i++) {
            struct value value = column_get(&rows->columns[i], row);

            add_cell(printer, i, cell_of(printer, i, value), value.type == VALUE_STRING);
        }
        if (printer->out.size + printer->held.size > HELD_BYTES &&
            !row_printer_flush(printer, false, err))
            return false;
    }
    return true;
}

bool row_printer_flush(struct row_printer *printer, bool is_last, struct error *err)
{
    struct buffer *out = &printer->out;

    if (is_last)
        add_header(printer);
    out->failed |= printer->held.failed;
    lay_out_held(printer);
    if (!print_text(out, err))
        return false;
    buffer_truncate(out, 0);
    return true;
}
