/* KQL's functions and operators. Each is a row in the table of arithmetic.c, logic.c or strings.c,
 * and computes one value. None can fail: what has no value is null. */
#pragma once
#include "base/buffer.h"
#include "query/batch.h"
#include "query/budget.h"

enum {
    ANY_COUNT = UINT16_MAX,
    MAX_STRING_SIZE = 1024 * 1024, /* of one that a function makes */
};

/* Where results are put. Start one as WORKSPACE(budget, now_ns). */
struct workspace {
    struct arena arena;
    struct buffer string; /* the one that is being made */
    int64_t now_ns;
};

#define WORKSPACE(budget, now_ns) ((struct workspace){{budget}, {.limit = MAX_STRING_SIZE}, now_ns})

void workspace_release(struct workspace *workspace);

struct call {
    const struct value *args;
    size_t count;
    int variant;
    struct workspace *workspace;
};

/* How the type of a result follows from those of the arguments. */
enum type_rule {
    GIVES_BOOL = VALUE_BOOL,
    GIVES_LONG = VALUE_LONG,
    GIVES_REAL = VALUE_REAL,
    GIVES_DATETIME = VALUE_DATETIME,
    GIVES_TIMESPAN = VALUE_TIMESPAN,
    GIVES_STRING = VALUE_STRING,
    GIVES_DYNAMIC = TYPE_DYNAMIC,
    GIVES_VERDICT = VALUE_LABELS + 1, /* bool; the others must be comparable with the first */
    GIVES_COMMON,                     /* the type that the arguments for 'a' share */
    GIVES_AS_TRIED, /* what it gives for samples; if that is null, it does not take those types */
};

/* The name of a column that is just this call. */
enum naming { NAMED_BY_NUMBER, NAMED_AS_ARGUMENT, NAMED_WITH_PREFIX };

struct function {
    const char *name;
    uint16_t min_args, max_args;
    /* A letter for each argument, and the last for any more. A dynamic one is converted to fit,
     * and each but a string may be null.
     *   a any    b bool    l long    n long or real    p timespan    s string
     *   q a number, datetime or timespan    t any, as a string    o any that has an order
     *   ? a condition and a value in turn, and last a value */
    const char *takes;
    enum type_rule gives;
    struct value (*compute)(const struct call *call);
    int variant; /* tells apart the rows that share `compute` */
    enum naming naming;
    /* May be NULL. A quick way for whole columns, which gives false for forms that it lacks. */
    bool (*compute_column)(const struct column *args, size_t rows, struct arena *arena,
                           struct column *result);
};

/* Each ends with an empty row. Those that only the compiler calls have a space in their name. */
extern const struct function arithmetic_functions[], logic_functions[], string_functions[];

/* NULL if there is none. */
const struct function *function_find(struct text name);
/* The function of the nearest name, or the empty text. */
struct text function_nearest(struct text name);

struct value arithmetic_add(struct value a, struct value b);
/* The start of the bin that holds a time. As in KQL, bins are counted from the year 1, so that
 * those of 7d start on Mondays. size_ns is positive. */
int64_t arithmetic_bin_time(int64_t time_ns, int64_t size_ns);
