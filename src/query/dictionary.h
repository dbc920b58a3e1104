/* The strings of a coded column, which last from batch to batch. Start one as DICTIONARY(budget).
 */
#pragma once
#include "query/batch.h"
#include "query/budget.h"

struct dictionary {
    struct arena texts;
    struct map codes;
    struct value *values;
    uint64_t *hashes;
    size_t value_capacity, hash_capacity;
    size_t text_size;
};

#define DICTIONARY(budget) ((struct dictionary){{budget}})

void dictionary_release(struct dictionary *dictionary);

/* Each gives the string's code, which is not to be used if the budget has failed. The key is what
 * dictionary->codes knows it by, and must be new. */
uint32_t dictionary_add(struct dictionary *dictionary, uint64_t key, struct text text);
uint32_t dictionary_code(struct dictionary *dictionary, struct text text);

struct column dictionary_column(const struct dictionary *dictionary, const uint32_t *codes);
/* Between batches: starts afresh if it has grown large. */
void dictionary_trim(struct dictionary *dictionary);
