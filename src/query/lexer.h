/* Cuts a query into tokens, one at a time. After a mistake there is only the end. */
#pragma once
#include "query/budget.h"
#include "query/mistake.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,    /* a name or a keyword. `!contains` and `in~` are words too */
    TOKEN_SYMBOL,  /* `|`, `<=`, or any character that starts nothing else */
    TOKEN_LITERAL, /* 1, "a", 5m, true, datetime(2026-01-05) */
};

struct token {
    enum token_kind kind;
    struct text at;       /* as it is written */
    enum value_type type; /* of a literal, whose value may be null */
    struct value value;   /* a string lies in the arena */
};

/* A copy of it can look ahead. */
struct lexer {
    struct token token;
    const char *taken_end; /* of the token before */
    struct text rest;
    struct mistakes *mistakes;
    struct arena *arena;
};

struct lexer lexer_start(struct mistakes *mistakes, struct arena *arena);
void lexer_next(struct lexer *lexer);
/* Makes `project-away` of the word `project`, as is right for the name of an operator. */
void lexer_join_hyphens(struct lexer *lexer);

/* Whether the token is this word or symbol. The second moves past it, and the third insists. */
bool lexer_is(const struct lexer *lexer, const char *spelling);
bool lexer_accept(struct lexer *lexer, const char *spelling);
bool lexer_expect(struct lexer *lexer, const char *spelling);
/* Says that the token is not what was `wanted` here. Gives false. */
bool lexer_reject(struct lexer *lexer, const char *wanted);

/* From `start` to the end of the last token that was taken. */
static inline struct text lexer_since(const struct lexer *lexer, struct text start)
{
    return (struct text){
        start.data, lexer->taken_end > start.data ? (size_t)(lexer->taken_end - start.data) : 0};
}
