#include "base/hash.h"

#include "base/utf8.h"

#define FNV_OFFSET UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* Lets every bit move every other. No two values give the same result. */
static uint64_t scatter(uint64_t value)
{
    value = (value ^ value >> 32) * GOLDEN_RATIO;
    value = (value ^ value >> 29) * GOLDEN_RATIO;
    return value ^ value >> 32;
}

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

    while (text.size > 0)
        hash = (hash ^ utf8_lower(utf8_next(&text))) * FNV_PRIME;
    return hash;
}

uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return scatter(scatter(first + GOLDEN_RATIO) ^ second);
}
