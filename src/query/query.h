/* A KQL query, compiled. It never changes, so any thread may read it, and any number of runs
 * (query/run.h) may share it. docs/kql.md describes the language. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "model/event.h"
#include "query/batch.h"
#include "query/scan.h"

enum {
    QUERY_MAX_SIZE = 64 * 1024, /* bytes of text */
    QUERY_MAX_DEPTH = 200,      /* of an expression */
    QUERY_MAX_STEPS = 1000,     /* a computed column or an operator is one, a condition two */
    QUERY_MAX_COLUMNS = 1000,   /* in all its steps together */
};

struct query_options {
    int64_t now_ns; /* for now() and ago() */
    /* `tcp` and `events` have no end: refuse what would wait for it. Other tables ignore this. */
    bool is_live;
    /* Groups over a run's limit do not fail it, but make one group whose keys, but for the window,
     * are the string `_Other`. So keys that are no strings become TYPE_DYNAMIC. */
    bool has_other;
};

struct query_error {
    size_t line, column; /* from 1, in characters */
    size_t length;       /* in characters, on that line; at least 1 */
    struct error cause;  /* "unknown column 'sise'; did you mean 'size'?" */
    /* Three lines, the last without its end: "line 1, column 13: " and the cause, that part of the
     * query, and carets. Safe for a terminal. */
    char message[1280];
};

/* What a column of the result is to the last `summarize`. One that is computed afterwards is an
 * aggregate if it reads one, and else a key. */
enum column_role {
    ROLE_PLAIN,     /* nothing was summarized */
    ROLE_WINDOW,    /* the start of a bin(timestamp, …); one column at most */
    ROLE_KEY,       /* any other `by` column */
    ROLE_ADDITIVE,  /* sum, sumif, count or countif: windows can be added up */
    ROLE_AGGREGATE, /* any other */
    /* The last column of `events` when nothing has chosen columns: those fields of the payload that
     * are no column of the result. Its values are for query_next_field alone. */
    ROLE_FIELDS,
};

struct query_column {
    const char *name;
    enum value_type type; /* or TYPE_DYNAMIC. A real may be NaN or infinite */
    enum column_role role;
};

enum chart_kind { CHART_NONE, CHART_TIME, CHART_LINE, CHART_AREA, CHART_BAR, CHART_COLUMN };
enum chart_stacking { STACKING_DEFAULT, STACKING_STACKED, STACKING_UNSTACKED };

/* What `render` asks for. */
struct query_chart {
    enum chart_kind kind;
    enum chart_stacking stacking;
    const char *title, *x_title, *y_title; /* NULL unless given */
};

struct query_result {
    const struct query_column *columns;
    size_t column_count;
    int64_t window_ns; /* the length of ROLE_WINDOW's windows, or 0 */
    struct query_chart chart;
};

struct query;

/* Keeps nothing of the text. On failure returns NULL and fills err. */
struct query *query_compile(struct text text, const struct query_options *options,
                            struct query_error *err);
void query_free(struct query *query);

/* Both live as long as the query. */
const struct scan *query_scan(const struct query *query);
const struct query_result *query_result(const struct query *query);

/* As KQL spells them: "customMetrics", "datetime", "timechart". */
const char *query_table_name(enum table_kind table);
const char *query_type_name(enum value_type type);
const char *query_chart_name(enum chart_kind kind);

/* Adds what tostring() gives: nothing for null, JSON for labels, 1.02:03:04.5000000 for a span. */
void query_add_value(struct buffer *out, struct value value);
/* Takes the next field from a copy of the text of a ROLE_FIELDS value. False at the end. */
bool query_next_field(struct text *fields, struct field *field);
