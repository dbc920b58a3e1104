/* What is wrong with the text of a query, and where. Only the first mistake is kept. */
#pragma once
#include "query/query.h"

struct mistakes {
    struct text text; /* the whole query */
    struct query_error *err;
    bool has_one;
};

/* mistake(mistakes, at, format, …), where `at` is a part of the text. It evaluates to false. */
#define mistake(...) (mistake_format(__VA_ARGS__), error_failed())
PRINTF_LIKE(3, 4)
void mistake_format(struct mistakes *mistakes, struct text at, const char *format, ...);

enum name_kind {
    NAME_OF_TABLE,
    NAME_OF_OPERATOR,
    NAME_OF_FUNCTION,
    NAME_OF_COLUMN,
    NAME_OF_CHART,
    NAME_OF_PROPERTY,
    NAME_OF_COMPARISON
};

/* Whether KQL has such a thing by this name, and we do not. */
bool mistake_is_unsupported(enum name_kind kind, struct text name);
/* Calls a name unsupported if it is KQL's, and else unknown. `nearest` may be empty. Gives false.
 */
bool mistake_name(struct mistakes *mistakes, struct text at, enum name_kind kind, struct text name,
                  struct text nearest);

/* Whether a word is in a list of words with spaces between. `geo_*` lists all that start so. */
bool word_is_listed(struct text word, const char *list);
