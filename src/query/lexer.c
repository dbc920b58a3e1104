#include "query/lexer.h"

#include "base/utf8.h"
#include "query/literal.h"
#include "query/scalar.h"

#include <stdio.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xFEFF, MAX_TOKEN_SHOWN = 40 };

static const struct {
    const char *names;
    enum value_type type;
    const char *example;
} typed_literals[] = {
    {"bool boolean", VALUE_BOOL, "true"},
    {"int long", VALUE_LONG, "12"},
    {"real double", VALUE_REAL, "1.5"},
    {"datetime date", VALUE_DATETIME, "2026-01-05 or 2026-01-05 10:00:00, from 1970 to 2199"},
    {"timespan time", VALUE_TIMESPAN, "90s or 1.02:03:04"},
};

/* What people write who know other languages, or more of this one. */
static const struct {
    const char *written;
    const char *hint;
} hints[] = {
    {"=", "to compare, write '=='"},
    {"&& AND", "write 'and'"},
    {"|| OR", "write 'or'"},
    {"!", "write not(…)"},
    {"“ ” ‘ ’", "write straight quotes"},
    {"*", "'*' for all columns is unsupported here"},
    {": {", "this KQL is unsupported"},
};

static char peek(struct text text, size_t at)
{
    return at < text.size ? text.data[at] : '\0';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static size_t skip_word(struct text text, size_t at)
{
    while (utf8_is_ascii_alphanumeric((uint8_t)peek(text, at)) || peek(text, at) == '_')
        at++;
    return at;
}

/* Skips white space and comments. */
static struct text skip_space(struct text rest)
{
    while (rest.size > 0) {
        struct text after = rest;
        uint32_t character = utf8_next(&after);

        if (character == '/' && peek(after, 0) == '/')
            after = text_skip(after, text_find(after, '\n'));
        else if (!utf8_is_space(character) && character != BYTE_ORDER_MARK)
            break;
        rest = after;
    }
    return rest;
}

/* Takes what opens a string, and gives what will close it, or NULL. An `h` only hides a string
 * from a server's log. */
static const char *take_opening(struct text *text, bool *is_verbatim)
{
    static const char *const quotes[] = {"\"", "'", "```", "~~~"};
    struct text rest = *text;

    if (!text_strip_prefix(&rest, "h"))
        text_strip_prefix(&rest, "H");
    *is_verbatim = text_strip_prefix(&rest, "@");
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        if (text_strip_prefix(&rest, quotes[i])) {
            *text = rest;
            return quotes[i];
        }
    }
    return NULL;
}

/* The text begins with a backslash. */
static bool take_escape(struct lexer *lexer, struct text *rest, struct buffer *out)
{
    static const char written[] = "\\\"'abfnrtv", meant[] = "\\\"'\a\b\f\n\r\t\v";
    const char *found = peek(*rest, 1) ? strchr(written, peek(*rest, 1)) : NULL;
    char digits[] = "0x....";

    if (found) {
        buffer_add_byte(out, meant[found - written]);
        *rest = text_skip(*rest, 2);
        return true;
    }
    if (peek(*rest, 1) == 'u' && rest->size >= 6)
        memcpy(digits + 2, rest->data + 2, 4);

    struct value code = literal_number(text_from(digits));
    if (code.type != VALUE_LONG || code.integer == 0 || (code.integer & 0xF800) == 0xD800)
        return mistake(
            lexer->mistakes, text_head(*rest, 2),
            "unsupported escape; for a backslash write \\\\, or put @ before the string");
    buffer_add_character(out, (uint32_t)code.integer);
    *rest = text_skip(*rest, 6);
    return true;
}

static bool take_quoted(struct lexer *lexer, struct text *rest, struct buffer *out)
{
    struct text start = *rest;
    bool is_verbatim;
    const char *quote = take_opening(rest, &is_verbatim);
    bool is_long = quote[1] != '\0';

    for (;;) {
        if (text_strip_prefix(rest, quote)) {
            if (!is_verbatim || !text_strip_prefix(rest, quote))
                return true;
            buffer_add_string(out, quote);
        } else if (peek(*rest, 0) == '\0' || (peek(*rest, 0) == '\n' && !is_long)) {
            return mistake(lexer->mistakes, text_head(start, start.size - rest->size),
                           "this string has no closing %s", quote);
        } else if (peek(*rest, 0) != '\\' || is_verbatim || is_long) {
            buffer_add_character(out, utf8_next(rest));
        } else if (!take_escape(lexer, rest, out)) {
            return false;
        }
    }
}

static bool starts_string(struct text text)
{
    bool is_verbatim;

    return take_opening(&text, &is_verbatim) != NULL;
}

static void set_literal(struct token *token, enum value_type type, struct value value)
{
    token->kind = TOKEN_LITERAL;
    token->type = type;
    token->value = value;
}

/* These give the size of the token that starts the text. Strings side by side are one. */
static size_t read_string(struct lexer *lexer, struct text text)
{
    struct buffer string = {.limit = QUERY_MAX_SIZE * UTF8_MAX_SIZE};
    struct text rest = text;

    while (take_quoted(lexer, &rest, &string) && starts_string(skip_space(rest)))
        rest = skip_space(rest);
    if (string.failed)
        budget_fail(lexer->arena->budget, "out of memory");
    set_literal(&lexer->token, VALUE_STRING,
                value_string(arena_copy(lexer->arena, buffer_text(&string))));
    buffer_release(&string);
    return text.size - rest.size;
}

static size_t read_number(struct lexer *lexer, struct text text)
{
    size_t size = skip_word(text, 0);

    if (peek(text, size) == '.' && peek(text, size + 1) != '.')
        size = skip_word(text, size + 1);
    if ((text.data[size - 1] | 0x20) == 'e' && strspn((char[]){peek(text, size), 0}, "+-") &&
        literal_number(text_head(text, size - 1)).type != VALUE_NULL && peek(text, 1) != 'x')
        size = skip_word(text, size + 1);
    text = text_head(text, size);

    struct value value = literal_number(text);
    size_t digits = 0;
    while (is_digit(peek(text, digits)))
        digits++;
    if (value.type == VALUE_NULL)
        value = literal_span_with_unit(text);
    if (digits == size && value.type != VALUE_LONG)
        mistake_format(lexer->mistakes, text, "this number is too large for a long");
    if (value.type == VALUE_NULL)
        mistake_format(lexer->mistakes, text,
                       "this is no number, nor a timespan such as 100ms, 5s, 2m, 1.5h or 7d");
    set_literal(&lexer->token, value.type, value);
    return size;
}

/* The text begins with the type's name, and `inside` after the bracket. */
static size_t read_typed(struct lexer *lexer, struct text text, struct text inside, size_t kind)
{
    enum value_type type = typed_literals[kind].type;
    size_t end = text_find(inside, ')');
    size_t size = text.size - inside.size + end + (end < inside.size);
    struct text written = text_trim(text_head(inside, end));

    if (written.size > 1 && (written.data[0] == '"' || written.data[0] == '\'') &&
        written.data[written.size - 1] == written.data[0])
        written = text_skip(text_head(written, written.size - 1), 1);

    struct value value = literal_read(written, type);
    if (end == inside.size || (value.type == VALUE_NULL && !text_is(written, "null")))
        mistake_format(lexer->mistakes, text_head(text, size),
                       "expected a %s in the brackets, such as %s", query_type_name(type),
                       typed_literals[kind].example);
    set_literal(&lexer->token, type, value);
    return size;
}

static size_t read_word(struct lexer *lexer, struct text text)
{
    struct text word = text_head(text, skip_word(text, 1));
    struct text after = skip_space(text_skip(text, word.size));
    bool is_called = text_strip_prefix(&after, "(");

    for (size_t i = 0; is_called && i < COUNT_OF(typed_literals); i++) {
        if (word_is_listed(word, typed_literals[i].names))
            return read_typed(lexer, text, after, i);
    }
    lexer->token.kind = TOKEN_WORD;
    if (word_is_listed(word, "true True TRUE false False FALSE"))
        set_literal(&lexer->token, VALUE_BOOL, literal_read(word, VALUE_BOOL));
    return word.size + (word_is_listed(word, "in !in") && peek(text, word.size) == '~');
}

static size_t read_token(struct lexer *lexer, struct text text)
{
    struct text rest = text;

    if (starts_string(text))
        return read_string(lexer, text);
    if (is_digit(text.data[0]))
        return read_number(lexer, text);
    if (skip_word(text, 0) > 0 || (text.data[0] == '!' && skip_word(text, 1) > 1))
        return read_word(lexer, text);
    lexer->token.kind = TOKEN_SYMBOL;
    if (word_is_listed(text_head(text, 2), "== != <> <= >= =~ !~ .. && ||"))
        return 2;
    utf8_next(&rest);
    return text.size - rest.size;
}

void lexer_next(struct lexer *lexer)
{
    struct text text = skip_space(lexer->rest);

    lexer->taken_end = lexer->rest.data;
    lexer->token = (struct token){TOKEN_END, text_head(lexer->rest, 0)};
    if (text.size == 0 || lexer->mistakes->has_one)
        return;
    lexer->token.at = text_head(text, read_token(lexer, text));
    lexer->rest = text_skip(text, lexer->token.at.size);
    if (lexer->mistakes->has_one)
        lexer->token.kind = TOKEN_END;
}

struct lexer lexer_start(struct mistakes *mistakes, struct arena *arena)
{
    struct lexer lexer = {.rest = mistakes->text, .mistakes = mistakes, .arena = arena};

    lexer_next(&lexer);
    return lexer;
}

void lexer_join_hyphens(struct lexer *lexer)
{
    while (lexer->token.kind == TOKEN_WORD && peek(lexer->rest, 0) == '-' &&
           skip_word(lexer->rest, 1) > 1) {
        size_t size = skip_word(lexer->rest, 1);

        lexer->token.at.size += size;
        lexer->rest = text_skip(lexer->rest, size);
    }
}

bool lexer_is(const struct lexer *lexer, const char *spelling)
{
    return lexer->token.kind != TOKEN_END && text_is(lexer->token.at, spelling);
}

bool lexer_accept(struct lexer *lexer, const char *spelling)
{
    if (!lexer_is(lexer, spelling))
        return false;
    lexer_next(lexer);
    return true;
}

bool lexer_expect(struct lexer *lexer, const char *spelling)
{
    char wanted[MAX_TOKEN_SHOWN];

    if (lexer_accept(lexer, spelling))
        return true;
    snprintf(wanted, sizeof wanted, "'%s'", spelling);
    return lexer_reject(lexer, wanted);
}

bool lexer_reject(struct lexer *lexer, const char *wanted)
{
    struct text at = lexer->token.at;
    const char *hint = "";

    if (lexer->token.kind == TOKEN_END)
        return mistake(lexer->mistakes, at, "expected %s, but the query ends", wanted);
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (word_is_listed(at, hints[i].written))
            hint = hints[i].hint;
    }
    return mistake(lexer->mistakes, at, "expected %s, not '%.*s'%s%s", wanted,
                   TEXT_ARGS(text_head(at, MAX_TOKEN_SHOWN)), *hint ? "; " : "", hint);
}
