#include "sources/events/etw/wish.h"

#include "base/compiler.h"

enum { LEVEL_VERBOSE = 5 };

static bool parse_level(struct text text, uint64_t *level)
{
    static const struct {
        const char *name;
        uint8_t level;
    } levels[] = {{"critical", 1}, {"error", 2},         {"warning", 3},
                  {"info", 4},     {"informational", 4}, {"verbose", LEVEL_VERBOSE}};

    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (text_alike(text, text_from(levels[i].name))) {
            *level = levels[i].level;
            return true;
        }
    }
    return text_to_number(text, level) && *level <= UINT8_MAX;
}

bool wish_parse(struct text text, struct text *name, struct wish *wish, struct error *err)
{
    struct text rest = text;
    struct text keywords = {0};
    uint64_t level = LEVEL_VERBOSE;

    *name = (struct text){0};
    *wish = (struct wish){0};
    text_next_part(&rest, ':', name);
    text_next_part(&rest, ':', &keywords);
    *name = text_trim(*name);
    keywords = text_trim(keywords);
    rest = text_trim(rest);
    if (name->size == 0)
        return error_set(err, "'%.*s' names no provider; write PROVIDER[:keywords[:level]]",
                         TEXT_ARGS(text));
    if (keywords.size > 0 && !text_is(keywords, "*") && !text_to_number(keywords, &wish->keywords))
        return error_set(err, "%.*s: the keywords must be a number such as 0x10, not '%.*s'",
                         TEXT_ARGS(*name), TEXT_ARGS(keywords));
    if (rest.size > 0 && !parse_level(rest, &level))
        return error_set(err,
                         "%.*s: the level must be critical, error, warning, info, verbose or a "
                         "number up to 255, not '%.*s'",
                         TEXT_ARGS(*name), TEXT_ARGS(rest));
    /* To ETW, 0 means all. Spelled out, wishes can be joined. */
    if (wish->keywords == 0)
        wish->keywords = UINT64_MAX;
    wish->level = level == 0 ? UINT8_MAX : (uint8_t)level;
    return true;
}

bool wish_takes(const struct wish *wish, const struct etl_record *record)
{
    return guid_equal(wish->provider, record->provider) && record->level <= wish->level &&
           (record->keywords == 0 || (record->keywords & wish->keywords) != 0);
}
