/* 64-bit hashes: wide enough that equal hashes are taken to mean equal things. */
#pragma once
#include "base/text.h"

uint64_t hash_text(struct text text);
/* The same for texts that differ only in letter case. */
uint64_t hash_text_lower(struct text text);
uint64_t hash_pair(uint64_t first, uint64_t second);
