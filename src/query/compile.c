/* Reads a query: its table, and then each operator. */
#include "base/nearest.h"
#include "query/compiler.h"

#include <stdlib.h>

enum { MAX_MEMORY = 64 * 1024 * 1024 };

static bool open_table(struct compiler *compiler, enum table_kind kind)
{
    const struct table_def *table = &table_defs[kind];
    struct query *query = compiler->query;

    query->scan.table = kind;
    compiler->takes_fields = kind == TABLE_EVENTS;
    compiler->is_endless = query->options.is_live && (kind == TABLE_TCP || kind == TABLE_EVENTS);
    while (query->slot_count < FIXED_SLOTS) {
        if (compiler_add_slot(compiler, (struct slot){0}) == NO_SLOT)
            return false;
    }
    query->slots[0].window_ns = 1;
    query->slots[SLOT_WEIGHT].type = VALUE_LONG;
    query->slots[SLOT_FIELDS] = (struct slot){VALUE_STRING, ROLE_FIELDS};
    for (size_t i = 0; i < table->column_count; i++) {
        query->slots[i].type = table->columns[i].type;
        if (!scope_put(compiler, &compiler->scope, text_from(table->columns[i].name), i))
            return false;
    }
    return true;
}

static bool compile_table(struct compiler *compiler)
{
    struct text at = compiler->lexer.token.at;
    struct nearest nearest = {0};

    compiler->operator_at = at;
    if (!parse_name(&compiler->lexer, &nearest.typed))
        return lexer_reject(&compiler->lexer, "a table: counters, customMetrics, tcp or events");
    for (enum table_kind kind = 0; kind <= TABLE_EVENTS; kind++) {
        if (text_is(nearest.typed, table_defs[kind].name))
            return open_table(compiler, kind);
        nearest_offer(&nearest, text_from(table_defs[kind].name));
    }
    if (nearest.name.size == 0 && !mistake_is_unsupported(NAME_OF_TABLE, nearest.typed))
        return mistake(&compiler->mistakes, at,
                       "unknown table '%.*s'; there are counters, customMetrics, tcp and events",
                       TEXT_ARGS(nearest.typed));
    return mistake_name(&compiler->mistakes, at, NAME_OF_TABLE, nearest.typed, nearest.name);
}

static bool describe_result(struct compiler *compiler)
{
    struct query *query = compiler->query;
    struct scope *scope = &compiler->scope;
    bool is_summarized = false;

    if (compiler->takes_fields &&
        !scope_add_unique(compiler, scope, TEXT_OF("fields"), SLOT_FIELDS))
        return false;

    struct query_column *columns = ARENA_NEW(&query->arena, struct query_column, scope->count);
    query->outputs =
        (struct slot_list){ARENA_NEW(&query->arena, size_t, scope->count), scope->count};
    if (!columns || !query->outputs.slots)
        return false;
    for (size_t i = 0; i < query->step_count; i++)
        is_summarized |= query->steps[i].kind == STEP_SUMMARIZE;
    for (size_t i = 0; i < scope->count; i++) {
        const struct slot *slot = &query->slots[scope->bindings[i].slot];
        enum column_role role = slot->role;

        if (role == ROLE_WINDOW && query->result.window_ns == 0)
            query->result.window_ns = slot->window_ns;
        else if (role == ROLE_WINDOW || (role == ROLE_PLAIN && is_summarized))
            role = ROLE_KEY;
        columns[i] = (struct query_column){scope->bindings[i].name.data, slot->type, role};
        query->outputs.slots[i] = scope->bindings[i].slot;
    }
    query->result.columns = columns;
    query->result.column_count = scope->count;
    return true;
}

static bool compile(struct compiler *compiler)
{
    struct lexer *lexer = &compiler->lexer;

    if (!compile_table(compiler))
        return false;
    while (lexer_accept(lexer, "|")) {
        if (!compile_operator(compiler))
            return false;
    }
    if (lexer_accept(lexer, ";") && lexer->token.kind != TOKEN_END)
        return mistake(&compiler->mistakes, lexer->token.at, "a second statement is unsupported");
    if (lexer->token.kind != TOKEN_END)
        return lexer_reject(lexer, "'|' or the end");
    return !compiler->mistakes.has_one && describe_result(compiler) &&
           program_optimize(compiler->query);
}

struct query *query_compile(struct text text, const struct query_options *options,
                            struct query_error *err)
{
    struct compiler compiler = {.mistakes = {text.size > 0 ? text : TEXT_OF(""), err}};
    struct text start = text_head(compiler.mistakes.text, 0);

    if (text.size > QUERY_MAX_SIZE) {
        mistake_format(&compiler.mistakes, start, "the query is longer than the limit of %d bytes",
                       QUERY_MAX_SIZE);
        return NULL;
    }

    struct query *query = compiler.query = malloc(sizeof *query);
    if (!query) {
        mistake_format(&compiler.mistakes, start, "out of memory");
        return NULL;
    }
    *query = (struct query){{MAX_MEMORY}, {&query->budget}, *options};
    compiler.workspace = WORKSPACE(&query->budget, options->now_ns);
    compiler.lexer = lexer_start(&compiler.mistakes, &compiler.workspace.arena);

    bool is_compiled = compile(&compiler) && !query->budget.has_failed;
    if (!is_compiled) {
        mistake_format(&compiler.mistakes, start, "%s",
                       query->budget.has_failed ? query->budget.cause.message : "out of memory");
        query_free(query);
    }
    workspace_release(&compiler.workspace);
    return is_compiled ? query : NULL;
}
