/* 64-bit hashes: wide enough that equal hashes are taken to mean equal things. */
#pragma once
#include "base/text.h"

uint64_t hash_text(struct text text);
/* The same for texts that differ only in letter case. */
uint64_t hash_text_lower(struct text text);

#define HASH_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* Lets every bit move every other. No two values give the same result. */
static inline uint64_t hash_number(uint64_t value)
{
    value = (value ^ value >> 32) * HASH_GOLDEN_RATIO;
    value = (value ^ value >> 29) * HASH_GOLDEN_RATIO;
    return value ^ value >> 32;
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_number(hash_number(first + HASH_GOLDEN_RATIO) ^ second);
}
