/* What reports hold as text. */
#include "base/decimal.h"
#include "base/utf8.h"
#include "sources/dotnet/reports.h"

#include <math.h>

enum { ARABIC_DECIMAL_MARK = 0x066B, MINUS_SIGN = 0x2212 };

enum unit dotnet_unit(struct text name)
{
    /* The runtime's MB is 1000000 bytes, and so not UNIT_MEGABYTES. */
    static const struct {
        const char *name;
        enum unit unit;
    } units[] = {
        {"B", UNIT_BYTES},   {"By", UNIT_BYTES},        {"bytes", UNIT_BYTES},
        {"s", UNIT_SECONDS}, {"ms", UNIT_MILLISECONDS}, {"%", UNIT_PERCENT},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_is(name, units[i].name))
            return units[i].unit;
    }
    return UNIT_NONE;
}

/* Some cultures set these around a sign, to steer the direction of writing. */
static bool is_direction_mark(uint32_t character)
{
    return character == 0x061C || character == 0x200E || character == 0x200F;
}

double dotnet_parse_number(struct text text)
{
    char plain[64];
    size_t size = 0;
    double value;

    while (text.size > 0) {
        uint32_t character = utf8_next(&text);

        if (character == ',' || character == ARABIC_DECIMAL_MARK)
            character = '.';
        else if (character == MINUS_SIGN)
            character = '-';
        else if (is_direction_mark(character))
            continue;
        if (character > 'z' || size + 1 == sizeof plain)
            return NAN;
        plain[size++] = (char)character;
    }
    return size > 0 && decimal_read((struct text){plain, size}, '.', &value) == size ? value : NAN;
}

/* A part between commas that does not look like the next pair belongs to the value before it. */
static bool add_pairs(struct buffer *labels, struct text rest, char mark, bool is_sorted)
{
    struct text key = {0}, value = {0};
    bool do_all_fit = true;

    for (struct text part; text_next_part(&rest, ',', &part);) {
        struct text next = text_head(part, text_find(part, mark));

        if (next.size > 0 && next.size < part.size &&
            (key.size == 0 || !is_sorted || text_compare(next, key) > 0)) {
            do_all_fit &= dotnet_add_label(labels, key, value);
            key = next;
            value = (struct text){part.data + next.size + 1, part.size - next.size - 1};
        } else if (key.size > 0) {
            value.size += 1 + part.size;
        }
    }
    return dotnet_add_label(labels, key, value) && do_all_fit;
}

/* The runtime sorts tags by key, which tells `route=/a,b=c` to be one. */
bool dotnet_add_tags(struct buffer *labels, struct text tags)
{
    return add_pairs(labels, tags, '=', true);
}

bool dotnet_add_metadata(struct buffer *labels, struct text metadata)
{
    return add_pairs(labels, metadata, ':', false);
}
