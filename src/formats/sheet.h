/* The cells of a row of CSV or TSV, and the numbers in them, as programs and spreadsheets write
 * them in any country. */
#pragma once
#include "base/text.h"

/* Start one with its text and separator. */
struct sheet_row {
    struct text rest;
    char separator;
    bool has_ended;
};

struct sheet_cell {
    struct text text; /* without quotes or spaces around it; a quote within may still be doubled */
    bool is_quoted;
    bool is_open; /* the row ended before the closing quote */
};

/* False after the last. A quote that no separator follows is text, since PerfMon doubles none. */
bool sheet_next_cell(struct sheet_row *row, struct sheet_cell *cell);

/* Each mark is its own character. */
enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT = '.', DECIMAL_COMMA = ',' };

/* As sheet_next_cell and sheet_read_number in one, and quicker, for a cell that PerfMon could have
 * written. For any other it is false, and takes nothing. */
bool sheet_next_plain_number(struct sheet_row *row, enum decimal_mark mark, double *value);

/* Thousands may be grouped. What stands for no value, such as a blank or #N/A, gives NAN. Without a
 * mark, a number that needs one is false. */
bool sheet_read_number(struct text text, enum decimal_mark mark, double *value);
/* The mark with which alone the text is a number, if there is one: none for 12 and for 1.234. */
enum decimal_mark sheet_mark_of(struct text text);
