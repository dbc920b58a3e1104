#include "provider/query.h"

#include <stddef.h>

static bool word_is(const uint16_t *word, size_t length, const char *lower_case)
{
    enum { LOWER_CASE_BIT = 0x20 };
    size_t i = 0;

    while (i < length && lower_case[i] && (word[i] | LOWER_CASE_BIT) == lower_case[i])
        i++;
    return i == length && !lower_case[i];
}

static bool word_is_number(const uint16_t *word, size_t length, uint32_t number)
{
    uint64_t value = 0;

    for (size_t i = 0; i < length; i++) {
        if (word[i] < '0' || word[i] > '9' || value > number)
            return false;
        value = value * 10 + (uint64_t)(word[i] - '0');
    }
    return length > 0 && value == number;
}

bool query_wants(const uint16_t *query, uint32_t object_index)
{
    if (!query || !*query)
        return true;
    while (*query) {
        size_t length = 0;

        while (query[length] && query[length] != ' ')
            length++;
        if (word_is(query, length, "foreign"))
            return false;
        if (word_is(query, length, "global") || word_is_number(query, length, object_index))
            return true;
        query += length + (query[length] == ' ');
    }
    return false;
}
