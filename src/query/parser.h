/* Reads an expression into a tree, as it is written. It knows neither columns nor types. */
#pragma once
#include "query/lexer.h"

enum node_kind {
    NODE_LITERAL,
    NODE_NAME,
    NODE_MEMBER,   /* args[0].name or args[0]["name"] */
    NODE_INDEX,    /* args[0][args[1]], where that is no literal string */
    NODE_CALL,     /* name(args) */
    NODE_OPERATOR, /* a function by its name in the tables, or "between" */
};

struct node {
    enum node_kind kind;
    struct text at; /* all of it */
    struct text name;
    struct text name_at;
    enum value_type type; /* of a literal */
    struct value value;
    struct node **args;
    size_t arg_count;
    size_t depth;
    const struct expr *meaning; /* of an aggregate, once `summarize` has made its column */
};

/* It lies in the lexer's arena. NULL after a mistake, or if the arena's budget has failed. */
struct node *parse_expression(struct lexer *lexer);
/* Takes a name, plain or as ["odd name"]. False if there is none, and then it takes nothing. */
bool parse_name(struct lexer *lexer, struct text *name);
