#include "query/parser.h"

#include "base/nearest.h"

/* From the loosest to the tightest, as in KQL. */
static const char *const levels[] = {
    "or",
    "and",
    "== != <> in !in in~ !in~ has_any between !between",
    "< <= > >=",
    "+ -",
    "* / %",
    ("=~ !~ contains !contains contains_cs !contains_cs has !has has_cs !has_cs "
     "startswith !startswith startswith_cs !startswith_cs endswith !endswith endswith_cs "
     "!endswith_cs hasprefix !hasprefix hasprefix_cs !hasprefix_cs hassuffix !hassuffix "
     "hassuffix_cs !hassuffix_cs"),
};

struct parser {
    struct lexer *lexer;
    size_t depth;
};

static struct node *parse_level(struct parser *parser, size_t level);

static bool check_depth(struct parser *parser, size_t depth)
{
    return depth <= QUERY_MAX_DEPTH ||
           mistake(parser->lexer->mistakes, parser->lexer->token.at,
                   "the expression is deeper than the limit of %d", QUERY_MAX_DEPTH);
}

/* Adds what has just been read, if that went well, and gives the node or NULL. */
static struct node *add_arg(struct parser *parser, struct node *node, struct node *arg)
{
    if (!node || !arg || !check_depth(parser, arg->depth + 1) ||
        !arena_grow(parser->lexer->arena, &node->args, node->arg_count, sizeof(struct node *)))
        return NULL;
    node->args[node->arg_count++] = arg;
    if (node->depth <= arg->depth)
        node->depth = arg->depth + 1;
    if (arg->at.data < node->at.data)
        node->at = arg->at;
    node->at = lexer_since(parser->lexer, node->at);
    return node;
}

static struct node *new_node(struct parser *parser, enum node_kind kind, struct text at,
                             struct text name)
{
    struct node *node = ARENA_NEW(parser->lexer->arena, struct node, 1);

    if (node)
        *node = (struct node){kind, at, name, at};
    return node;
}

static struct node *close_with(struct parser *parser, struct node *node, const char *bracket)
{
    if (!node || !lexer_expect(parser->lexer, bracket))
        return NULL;
    node->at = lexer_since(parser->lexer, node->at);
    return node;
}

/* (a, b, …), or with another separator. */
static struct node *parse_args(struct parser *parser, struct node *node, const char *separator)
{
    if (!node || !lexer_expect(parser->lexer, "("))
        return NULL;
    if (!lexer_is(parser->lexer, ")")) {
        do
            node = add_arg(parser, node, parse_level(parser, 0));
        while (node && lexer_accept(parser->lexer, separator));
    }
    return close_with(parser, node, ")");
}

bool parse_name(struct lexer *lexer, struct text *name)
{
    struct lexer ahead = *lexer;

    if (ahead.token.kind == TOKEN_WORD && ahead.token.at.data[0] != '!') {
        *name = ahead.token.at;
        lexer_next(lexer);
        return true;
    }
    if (!lexer_accept(&ahead, "[") || ahead.token.type != VALUE_STRING)
        return false;
    *name = ahead.token.value.text;
    lexer_next(&ahead);
    if (!lexer_accept(&ahead, "]"))
        return false;
    *lexer = ahead;
    return true;
}

static struct node *parse_primary(struct parser *parser)
{
    struct lexer *lexer = parser->lexer;
    struct token token = lexer->token;
    struct text name;

    if (lexer_accept(lexer, "("))
        return close_with(parser, parse_level(parser, 0), ")");
    if (token.kind == TOKEN_LITERAL) {
        struct node *node = new_node(parser, NODE_LITERAL, token.at, token.at);

        if (node) {
            node->type = token.type;
            node->value = token.value;
        }
        lexer_next(lexer);
        return node;
    }
    if (word_is_listed(token.at, "by and or") || !parse_name(lexer, &name)) {
        lexer_reject(lexer, "an expression");
        return NULL;
    }
    if (text_is(token.at, "not") && !lexer_is(lexer, "(")) {
        mistake_format(lexer->mistakes, token.at, "'not' is a function: write not(…)");
        return NULL;
    }
    if (token.kind != TOKEN_WORD || !lexer_is(lexer, "("))
        return new_node(parser, NODE_NAME, lexer_since(lexer, token.at), name);

    /* Said now, since its arguments may be more than we can read. */
    if (mistake_is_unsupported(NAME_OF_FUNCTION, name)) {
        mistake_name(lexer->mistakes, token.at, NAME_OF_FUNCTION, name, TEXT_OF(""));
        return NULL;
    }
    return parse_args(parser, new_node(parser, NODE_CALL, token.at, name), ",");
}

static struct node *parse_members(struct parser *parser, struct node *node)
{
    struct lexer *lexer = parser->lexer;

    while (node && (lexer_is(lexer, ".") || lexer_is(lexer, "["))) {
        struct text at = lexer->token.at, name;
        bool has_dot = lexer_accept(lexer, ".");

        if (parse_name(lexer, &name)) {
            node = add_arg(parser, new_node(parser, NODE_MEMBER, at, name), node);
        } else if (has_dot) {
            lexer_reject(lexer, "a name");
            return NULL;
        } else {
            lexer_next(lexer);
            node = add_arg(parser, new_node(parser, NODE_INDEX, at, at), node);
            node = close_with(parser, add_arg(parser, node, parse_level(parser, 0)), "]");
        }
    }
    return node;
}

static struct node *parse_unary(struct parser *parser)
{
    struct text at = parser->lexer->token.at;
    struct node *node;

    if (!check_depth(parser, parser->depth++))
        return NULL;
    if (lexer_accept(parser->lexer, "+")) {
        node = parse_unary(parser);
    } else if (lexer_accept(parser->lexer, "-")) {
        node = parse_unary(parser);
        node = add_arg(parser, new_node(parser, NODE_OPERATOR, at, TEXT_OF("unary -")), node);
    } else {
        node = parse_members(parser, parse_primary(parser));
    }
    parser->depth--;
    return node;
}

/* The token is an operator of this level. `a !has b` is read as not(a has b). */
static struct node *parse_operation(struct parser *parser, struct node *left, size_t level)
{
    struct text at = parser->lexer->token.at, name = at;
    bool is_negated = !text_is(name, "!=") && text_strip_prefix(&name, "!");

    if (text_is(name, "~"))
        name = TEXT_OF("=~");
    lexer_next(parser->lexer);

    struct node *node = add_arg(parser, new_node(parser, NODE_OPERATOR, at, name), left);
    if (word_is_listed(name, "between in in~ has_any")) {
        /* The brackets nest like any others. */
        if (!check_depth(parser, parser->depth++))
            return NULL;
        node = parse_args(parser, node, text_is(name, "between") ? ".." : ",");
        parser->depth--;
    } else {
        node = add_arg(parser, node, parse_level(parser, level + 1));
    }
    if (is_negated)
        node = add_arg(parser, new_node(parser, NODE_OPERATOR, at, TEXT_OF("not")), node);
    return node;
}

static size_t level_of(struct token token)
{
    size_t level = 0;

    while (level < COUNT_OF(levels) &&
           (token.kind == TOKEN_END || !word_is_listed(token.at, levels[level])))
        level++;
    return level;
}

/* A word after a whole expression, and no keyword, was meant for an operator. */
static bool check_follower(struct lexer *lexer)
{
    struct nearest nearest = {.typed = lexer->token.at};

    if (lexer->token.kind != TOKEN_WORD || word_is_listed(nearest.typed, "by asc desc nulls"))
        return true;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        struct text rest = text_from(levels[i]), word;

        while (text_next_word(&rest, &word))
            nearest_offer(&nearest, word);
    }
    if (nearest.name.size == 0 && !mistake_is_unsupported(NAME_OF_COMPARISON, nearest.typed))
        return true;
    return mistake_name(lexer->mistakes, nearest.typed, NAME_OF_COMPARISON, nearest.typed,
                        nearest.name);
}

/* Reads as far as operators of this level and tighter ones go. */
static struct node *parse_level(struct parser *parser, size_t level)
{
    struct node *node = parse_unary(parser);

    while (node) {
        size_t next = level_of(parser->lexer->token);

        if (next == COUNT_OF(levels))
            return check_follower(parser->lexer) ? node : NULL;
        if (next < level)
            break;
        node = parse_operation(parser, node, next);
    }
    return node;
}

struct node *parse_expression(struct lexer *lexer)
{
    return parse_level(&(struct parser){lexer}, 0);
}
