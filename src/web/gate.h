/* Who may see the page and ask the API: the token, and on loopback the checks that keep other web
 * sites out. docs/api.md gives the rules. Any thread. */
#pragma once
#include "base/error.h"
#include "web/request.h"
#include "web/response.h"

enum { GATE_MAX_TOKEN_BYTES = 256 };

/* Ends in NUL, and is filled up with them. Empty for none. */
struct gate_token {
    char text[GATE_MAX_TOKEN_BYTES + 1];
};

/* 128 bits from the system's random source. */
bool token_make(struct gate_token *token, struct error *err);
/* The error does not show the text. */
bool token_parse(struct text text, struct gate_token *token, struct error *err);

struct gate;

/* The ticket may be empty. NULL when out of memory. */
struct gate *gate_new(bool is_loopback, const struct gate_token *token,
                      const struct gate_token *ticket);
void gate_free(struct gate *gate);
void gate_set_token(struct gate *gate, const struct gate_token *token);

/* False, with the answer, if the request may not pass. A link from another site may lead to the
 * page, but to nothing else. */
bool gate_admits(struct gate *gate, const struct request *request, bool is_page,
                 struct response *refusal);

/* A browser is started with a ticket, since all users can read a command line. The first request
 * that shows it gets a redirection to the page with the token, valid as long as the gate. */
bool gate_redeems(struct gate *gate, const struct request *request, struct response *redirection);
