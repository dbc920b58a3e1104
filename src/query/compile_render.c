/* Reads `render`, which changes no row. */
#include "base/nearest.h"
#include "query/compiler.h"

static bool read_chart_kind(struct compiler *compiler, struct query_chart *chart)
{
    struct nearest nearest = {.typed = compiler->lexer.token.at};

    if (compiler->lexer.token.kind != TOKEN_WORD)
        return lexer_reject(&compiler->lexer, "a chart, such as timechart");
    for (chart->kind = CHART_NONE; chart->kind <= CHART_COLUMN; chart->kind++) {
        if (lexer_accept(&compiler->lexer, query_chart_name(chart->kind)))
            return true;
        nearest_offer(&nearest, text_from(query_chart_name(chart->kind)));
    }
    return mistake_name(&compiler->mistakes, nearest.typed, NAME_OF_CHART, nearest.typed,
                        nearest.name);
}

static bool read_stacking(struct compiler *compiler, struct query_chart *chart)
{
    static const char *const names[] = {
        [STACKING_DEFAULT] = "default",
        [STACKING_STACKED] = "stacked",
        [STACKING_UNSTACKED] = "unstacked",
    };
    struct token token = compiler->lexer.token;
    struct text name = token.type == VALUE_STRING ? token.value.text : token.at;

    for (chart->stacking = STACKING_DEFAULT; chart->stacking <= STACKING_UNSTACKED;
         chart->stacking++) {
        if (text_is(name, names[chart->stacking])) {
            lexer_next(&compiler->lexer);
            return true;
        }
    }
    if (word_is_listed(name, "stacked100 map"))
        return mistake(&compiler->mistakes, token.at, "kind=%.*s is unsupported", TEXT_ARGS(name));
    return lexer_reject(&compiler->lexer, "'stacked' or 'unstacked'");
}

static bool read_title(struct compiler *compiler, const char **title)
{
    if (compiler->lexer.token.type != VALUE_STRING)
        return lexer_reject(&compiler->lexer, "a string");
    *title = arena_copy(&compiler->query->arena, compiler->lexer.token.value.text).data;
    lexer_next(&compiler->lexer);
    return true;
}

static bool read_property(struct compiler *compiler, struct query_chart *chart)
{
    struct lexer *lexer = &compiler->lexer;
    struct nearest nearest = {.typed = lexer->token.at};
    const struct {
        const char *name;
        const char **title;
    } properties[] = {{"kind"},
                      {"title", &chart->title},
                      {"xtitle", &chart->x_title},
                      {"ytitle", &chart->y_title}};

    if (lexer->token.kind != TOKEN_WORD)
        return lexer_reject(lexer, "a property, such as kind=stacked");
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (lexer_accept(lexer, properties[i].name))
            return lexer_expect(lexer, "=") && (i > 0 ? read_title(compiler, properties[i].title)
                                                      : read_stacking(compiler, chart));
        nearest_offer(&nearest, text_from(properties[i].name));
    }
    return mistake_name(&compiler->mistakes, nearest.typed, NAME_OF_PROPERTY, nearest.typed,
                        nearest.name);
}

bool compile_render(struct compiler *compiler)
{
    struct query_chart *chart = &compiler->query->result.chart;
    struct lexer *lexer = &compiler->lexer;

    if (!read_chart_kind(compiler, chart))
        return false;
    while (lexer->token.kind == TOKEN_WORD && !lexer_is(lexer, "with")) {
        if (!read_property(compiler, chart))
            return false;
    }
    if (lexer_accept(lexer, "with")) {
        if (!lexer_expect(lexer, "("))
            return false;
        do {
            if (!read_property(compiler, chart))
                return false;
        } while (lexer_accept(lexer, ","));
        if (!lexer_expect(lexer, ")"))
            return false;
    }
    return !lexer_is(lexer, "|") ||
           mistake(&compiler->mistakes, lexer->token.at, "'render' must be the last operator");
}
