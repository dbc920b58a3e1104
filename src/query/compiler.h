/* What the parts of the compiler share. It reads a query once, from left to right, and adds the
 * steps of each operator to the program as it goes.
 *
 * Whatever gives false, NULL or NO_SLOT has noted a mistake, or the query's budget has failed.
 * Given such a NULL or NO_SLOT, these fail in turn, so that calls can be nested. */
#pragma once
#include "query/parser.h"
#include "query/program.h"

/* The columns at one point of the query. */
struct scope {
    struct binding *bindings;
    size_t count;
};

struct compiler {
    struct query *query;
    struct mistakes mistakes;
    struct lexer lexer;
    struct workspace workspace; /* for trees and constants, until the query is compiled */
    struct text operator_at;    /* the name of the operator that is being read */
    struct scope scope;
    struct scope siblings; /* what that operator has made so far */
    struct scope grouped;  /* what was in scope before it, if it is a summarize that is done */
    bool takes_fields;     /* a name that is no column is a field of an event */
    bool is_ordered;       /* as next() and prev() want */
    bool is_endless;       /* rows will come for ever */
    bool holds_rows;       /* a step keeps rows back, so progress says nothing after it */
};

/* scope.c */

/* NULL if there is none. */
struct binding *scope_find(const struct scope *scope, struct text name);
/* Copies the name. A column that has it already gives way, and leaves its place to the new one. */
bool scope_put(struct compiler *compiler, struct scope *scope, struct text name, size_t slot);
/* The slot of a column in scope, or of a field. */
size_t scope_resolve(struct compiler *compiler, struct text name, struct text at);
/* Adds a column, with a number after its name if that is taken. With no name it is Column1. */
bool scope_add_unique(struct compiler *compiler, struct scope *scope, struct text name,
                      size_t slot);
/* Adds a column with the name it was given, or else with the one that KQL makes of the node. */
bool scope_add(struct compiler *compiler, struct scope *scope, const struct node *name,
               const struct node *node, size_t slot);

/* compiler.c */

size_t compiler_add_slot(struct compiler *compiler, struct slot slot);
bool compiler_add_step(struct compiler *compiler, struct step step);
/* The slot that has the expression's values, with a step to compute them if need be. */
size_t compiler_compute(struct compiler *compiler, const struct expr *expr);
/* The role of a column that is computed so. */
enum column_role compiler_role_of(const struct query *query, const struct expr *expr);

/* typing.c. A node here is only for messages, and has at least `count` arguments. */

const struct expr *typing_constant(struct compiler *compiler, enum value_type type,
                                   struct value value);
const struct expr *typing_slot(struct compiler *compiler, size_t slot);
/* A call whose arguments are known to fit. */
const struct expr *typing_call(struct compiler *compiler, const struct function *function,
                               enum value_type type, const struct expr **args, size_t count);
/* A call whose arguments are first checked, and converted where they lie. */
const struct expr *typing_apply(struct compiler *compiler, const struct node *node,
                                const struct function *function, const struct expr **args,
                                size_t count);
/* Checks that an argument of `user` is what a letter of function.takes asks, and converts it. */
const struct expr *typing_argument(struct compiler *compiler, const struct expr *expr, char takes,
                                   struct text user, struct text at);
/* Converts the arguments for 'a' to the type that they share. None may be NULL. */
bool typing_unite(struct compiler *compiler, const struct node *node,
                  const struct function *function, const struct expr **args, size_t count,
                  enum value_type *type);

/* binder.c */

const struct expr *bind_node(struct compiler *compiler, const struct node *node);
/* The value of a node that must be a constant of this type, which `what` describes. */
bool bind_constant(struct compiler *compiler, const struct node *node, enum value_type type,
                   const char *what, struct value *value);
bool bind_check_count(struct compiler *compiler, const struct node *call, size_t least,
                      size_t most);

/* operators.c */

/* Reads what follows a `|`. */
bool compile_operator(struct compiler *compiler);

/* `expression` or `name = expression`. */
struct item {
    struct node *name; /* NULL if it has none */
    struct node *node;
};

struct items {
    struct item *items;
    size_t count;
};

/* One or more, with commas between. */
bool compile_items(struct compiler *compiler, struct items *items);
/* Refuses the operator if it would wait for ever. */
bool compile_check_end(struct compiler *compiler, const char *advice);

/* compile_summarize.c and compile_render.c: each reads what follows its operator's name. */

bool compile_summarize(struct compiler *compiler);
bool compile_count(struct compiler *compiler);
bool compile_render(struct compiler *compiler);
