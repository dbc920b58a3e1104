#include "base/hash.h"

#include "base/utf8.h"

#define FNV_OFFSET UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)

uint64_t hash_text(struct text text)
{
    uint64_t hash = FNV_OFFSET;

    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * FNV_PRIME;
    return hash;
}

uint64_t hash_text_lower(struct text text)
{
    uint64_t hash = FNV_OFFSET;

    /* ASCII needs no decoder. */
    for (; text.size > 0 && (signed char)text.data[0] >= 0; text.data++, text.size--) {
        uint8_t byte = (uint8_t)text.data[0];

        hash = (hash ^ (byte >= 'A' && byte <= 'Z' ? byte | 0x20U : byte)) * FNV_PRIME;
    }
    while (text.size > 0)
        hash = (hash ^ utf8_lower(utf8_next(&text))) * FNV_PRIME;
    return hash;
}
