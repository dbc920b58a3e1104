/* A query as the compiler leaves it and a run reads it.
 *
 * Every column that exists anywhere in the query has a slot of its own, and names are gone. Steps
 * read slots and fill new ones, so choosing and renaming columns costs nothing at run time. */
#pragma once
#include "query/aggregate.h"
#include "query/function.h"
#include "query/query.h"

enum {
    /* The table's columns have the slots of their positions. These follow those of the widest. */
    SLOT_WEIGHT = METRICS_COLUMNS, /* how many rows a row stands for */
    SLOT_FIELDS,                   /* see ROLE_FIELDS */
    FIXED_SLOTS,
};

#define NO_SLOT SIZE_MAX
#define NO_LIMIT INT64_MAX

enum expr_kind { EXPR_CONSTANT, EXPR_SLOT, EXPR_CALL };

struct expr {
    enum expr_kind kind;
    enum value_type type;
    struct value constant;
    size_t slot;
    const struct function *function;
    const struct expr **args;
    size_t arg_count;
};

struct slot {
    enum value_type type;
    enum column_role role;
    /* 1 for the table's timestamp, the length for a bin of that, and else 0. */
    int64_t window_ns;
    const struct expr *expr; /* NULL unless it is computed */
};

struct slot_list {
    size_t *slots;
    size_t count;
};

struct key {
    size_t slot;
    size_t result; /* of a summarize */
    bool is_descending;
    bool has_nulls_first;
};

struct measure {
    const struct aggregate *aggregate;
    size_t argument, condition, result; /* slots; the second may be NO_SLOT */
    double percent;
};

enum step_kind {
    STEP_COMPUTE,   /* fills `slot` by its expression */
    STEP_FILTER,    /* keeps the rows where `slot` is true */
    STEP_TAKE,      /* keeps the first `count` rows */
    STEP_DISTINCT,  /* keeps the first row with each value of the keys */
    STEP_SORT,      /* by the keys, and keeps the first `count` */
    STEP_SHIFT,     /* fills `slot` with keys[0] of the row `count` ahead, or else with keys[1] */
    STEP_SUMMARIZE, /* computes the measures for each value of the keys */
};

struct step {
    enum step_kind kind;
    size_t slot;
    int64_t count;
    struct key *keys;
    size_t key_count;
    struct measure *measures;
    size_t measure_count;
    const struct key *window; /* the key that is one, or NULL */
    struct slot_list needs;   /* what this and later steps read of the rows that come in */
    struct slot_list keeps;   /* what later steps read of those that go out */
};

/* A name, and the slot that it stands for. */
struct binding {
    struct text name; /* ends in NUL */
    size_t slot;
};

struct query {
    struct budget budget;
    struct arena arena; /* holds all of it */
    struct query_options options;
    struct slot *slots;
    size_t slot_count;
    struct step *steps;
    size_t step_count;
    struct binding *fields; /* the fields of events that it names */
    size_t field_count;
    struct slot_list outputs; /* of the result's columns */
    struct scan scan;
    struct query_result result;
};

struct table_def {
    const char *name;
    size_t column_count;
    struct query_column columns[METRICS_COLUMNS];
};

enum { TABLE_KINDS = TABLE_EVENTS + 1 };
extern const struct table_def table_defs[TABLE_KINDS];

static inline bool expr_is_call(const struct expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && expr->function == function_find(text_from(name));
}

/* The length of the bins if the expression is bin(…, a constant timespan), and else 0. */
int64_t program_bin_size(const struct expr *expr);
/* Drops the steps that change nothing, and works out what each needs, and the scan. */
bool program_optimize(struct query *query);

/* The values of an expression for some rows, of which there is at least one. columns has a place
 * for each slot. The result lies in the workspace, and is wrong if the budget has failed. */
struct column expr_evaluate(const struct expr *expr, const struct column *columns, size_t rows,
                            struct workspace *workspace);
/* `slots` has a place for each. The first sets those that the expression reads. */
void expr_mark_slots(const struct expr *expr, bool *slots);
bool expr_reads_only(const struct expr *expr, const bool *slots);
