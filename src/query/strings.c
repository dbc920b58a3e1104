/* Functions of strings and labels. Lengths and positions count characters. */
#include "base/quantity.h"
#include "base/utf8.h"
#include "model/frame.h"
#include "query/function.h"
#include "query/query.h"
#include "query/scalar.h"

/* What a search asks of the place where it finds its text. */
enum {
    CASED = 1,
    AT_START = 2,
    AT_END = 4,
    STARTS_TERM = 8,
    ENDS_TERM = 16,
    WHOLE = AT_START | AT_END,
    TERM = STARTS_TERM | ENDS_TERM,
};

/* A term is a run of letters and digits. Beyond ASCII all counts but spaces and punctuation. */
static bool is_in_term(uint32_t character)
{
    bool is_punctuation = character < 0xC0 || (character >= 0x2000 && character < 0x2070);

    return utf8_is_ascii_alphanumeric(character) || (!is_punctuation && !utf8_is_space(character));
}

static bool splits_term(uint32_t before, struct text after)
{
    return is_in_term(before) && after.size > 0 && is_in_term(utf8_next(&after));
}

static bool is_found_here(struct text rest, struct text part, int how)
{
    uint32_t last = 0;

    while (part.size > 0) {
        if (rest.size == 0)
            return false;

        uint32_t wanted = utf8_next(&part);
        last = utf8_next(&rest);
        if (last != wanted && (how & CASED || utf8_lower(last) != utf8_lower(wanted)))
            return false;
    }
    return !(how & AT_END && rest.size > 0) && !(how & ENDS_TERM && splits_term(last, rest));
}

static bool is_found(struct text rest, struct text part, int how)
{
    for (uint32_t before = 0;; before = utf8_next(&rest)) {
        if (is_found_here(rest, part, how) && !(how & STARTS_TERM && splits_term(before, rest)))
            return true;
        if (rest.size == 0 || how & AT_START)
            return false;
    }
}

/* Whether the first argument holds any of the others. */
static struct value search(const struct call *call)
{
    for (size_t i = 1; i < call->count; i++) {
        if (is_found(call->args[0].text, call->args[i].text, call->variant))
            return scalar_bool(true);
    }
    return scalar_bool(false);
}

static struct value take_string(struct workspace *workspace)
{
    struct text made = arena_copy(&workspace->arena, buffer_text(&workspace->string));

    if (workspace->string.failed)
        budget_fail(workspace->arena.budget, "the query makes a string over the limit of %s",
                    quantity_size(MAX_STRING_SIZE).string);
    buffer_truncate(&workspace->string, 0);
    return value_string(made);
}

static struct value concatenate(const struct call *call)
{
    if (call->count == 1 && call->args[0].type == VALUE_STRING)
        return call->args[0];
    for (size_t i = 0; i < call->count; i++)
        query_add_value(&call->workspace->string, call->args[i]);
    return take_string(call->workspace);
}

/* In the alphabets that utf8_lower knows, a capital lies one of these distances below. */
static uint32_t upper(uint32_t character)
{
    static const uint32_t distances[] = {32, 80, 1};

    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        if (character > distances[i] && utf8_lower(character - distances[i]) == character)
            return character - distances[i];
    }
    return character;
}

static struct value change_case(const struct call *call)
{
    for (struct text rest = call->args[0].text; rest.size > 0;) {
        uint32_t character = utf8_next(&rest);

        buffer_add_character(&call->workspace->string,
                             call->variant ? upper(character) : utf8_lower(character));
    }
    return take_string(call->workspace);
}

/* Skips up to `most` characters, and says how many there were. */
static int64_t skip_characters(struct text *rest, int64_t most)
{
    int64_t count = 0;

    for (; count < most && rest->size > 0; count++)
        utf8_next(rest);
    return count;
}

static int64_t length_of(struct text text)
{
    return skip_characters(&text, INT64_MAX);
}

static struct value length(const struct call *call)
{
    return value_long(length_of(call->args[0].text));
}

static struct value substring(const struct call *call)
{
    struct text text = call->args[0].text;
    struct value start = call->args[1];
    struct value count = call->count > 2 ? call->args[2] : value_long(INT64_MAX);

    if (start.type == VALUE_NULL || count.type == VALUE_NULL)
        return value_string(TEXT_OF(""));
    skip_characters(&text, start.integer < 0 ? start.integer + length_of(text) : start.integer);

    struct text rest = text;
    skip_characters(&rest, count.integer);
    return value_string(text_head(text, text.size - rest.size));
}

static struct value index_of(const struct call *call)
{
    struct text rest = call->args[0].text;
    int64_t position = 0;

    for (; !is_found_here(rest, call->args[1].text, CASED); position++) {
        if (skip_characters(&rest, 1) == 0)
            return value_long(-1);
    }
    return value_long(position);
}

static struct value label(const struct call *call)
{
    struct text labels = call->args[0].text, key, value;

    while (call->args[0].type == VALUE_LABELS && instance_next_label(&labels, &key, &value)) {
        if (text_equal(key, call->args[1].text))
            return value_string(value);
    }
    return SCALAR_NULL;
}

const struct function string_functions[] = {
    {"=~", 2, 2, "t", GIVES_BOOL, search, WHOLE},
    {"in~", 2, ANY_COUNT, "t", GIVES_BOOL, search, WHOLE},
    {"contains", 2, 2, "t", GIVES_BOOL, search, 0},
    {"contains_cs", 2, 2, "t", GIVES_BOOL, search, CASED},
    {"startswith", 2, 2, "t", GIVES_BOOL, search, AT_START},
    {"startswith_cs", 2, 2, "t", GIVES_BOOL, search, AT_START | CASED},
    {"endswith", 2, 2, "t", GIVES_BOOL, search, AT_END},
    {"endswith_cs", 2, 2, "t", GIVES_BOOL, search, AT_END | CASED},
    {"has", 2, 2, "t", GIVES_BOOL, search, TERM},
    {"has_cs", 2, 2, "t", GIVES_BOOL, search, TERM | CASED},
    {"has_any", 2, ANY_COUNT, "t", GIVES_BOOL, search, TERM},
    {"hasprefix", 2, 2, "t", GIVES_BOOL, search, STARTS_TERM},
    {"hasprefix_cs", 2, 2, "t", GIVES_BOOL, search, STARTS_TERM | CASED},
    {"hassuffix", 2, 2, "t", GIVES_BOOL, search, ENDS_TERM},
    {"hassuffix_cs", 2, 2, "t", GIVES_BOOL, search, ENDS_TERM | CASED},
    {"tostring", 1, 1, "a", GIVES_STRING, concatenate, 0, NAMED_AS_ARGUMENT},
    {"strcat", 1, ANY_COUNT, "a", GIVES_STRING, concatenate},
    {"tolower", 1, 1, "t", GIVES_STRING, change_case, false},
    {"toupper", 1, 1, "t", GIVES_STRING, change_case, true},
    {"strlen", 1, 1, "s", GIVES_LONG, length, 0, NAMED_WITH_PREFIX},
    {"substring", 2, 3, "tl", GIVES_STRING, substring},
    {"indexof", 2, 2, "t", GIVES_LONG, index_of},
    {"label of", 2, 2, "as", GIVES_DYNAMIC, label},
    {0},
};
