/* Prints the rows of a query's result on standard output. */
#pragma once
#include "query/query.h"
#include "sinks/print/print.h"

struct row_printer;

/* The result outlives it. NULL when out of memory. */
struct row_printer *row_printer_new(const struct query_result *result, enum print_format format);
void row_printer_free(struct row_printer *printer);

/* A table holds rows back, to find its columns' widths. */
bool row_printer_add(struct row_printer *printer, const struct row_batch *rows, struct error *err);
/* Prints what is held back. The last call prints the header even if there was no row. */
bool row_printer_flush(struct row_printer *printer, bool is_last, struct error *err);
