#include "query/dictionary.h"

#include "query/scalar.h"

#include <stdlib.h>

enum { MAX_STRINGS = 65536, MAX_TEXT_SIZE = 1024 * 1024 };

void dictionary_release(struct dictionary *dictionary)
{
    arena_release(&dictionary->texts);
    map_release(&dictionary->codes);
    free(dictionary->values);
    free(dictionary->hashes);
}

uint32_t dictionary_add(struct dictionary *dictionary, uint64_t key, struct text text)
{
    struct budget *budget = dictionary->texts.budget;
    size_t code = dictionary->codes.count;

    if (budget->has_failed ||
        !BUDGET_RESERVE(budget, dictionary->values, dictionary->value_capacity, code + 1) ||
        !BUDGET_RESERVE(budget, dictionary->hashes, dictionary->hash_capacity, code + 1) ||
        !budget_put(budget, &dictionary->codes, key, (uint32_t)code))
        return 0;
    dictionary->values[code] = value_string(arena_copy(&dictionary->texts, text));
    dictionary->hashes[code] = scalar_hash(dictionary->values[code]);
    dictionary->text_size += text.size;
    return (uint32_t)code;
}

uint32_t dictionary_code(struct dictionary *dictionary, struct text text)
{
    uint64_t key = scalar_hash(value_string(text));
    uint32_t code;

    return map_get(&dictionary->codes, key, &code) ? code : dictionary_add(dictionary, key, text);
}

struct column dictionary_column(const struct dictionary *dictionary, const uint32_t *codes)
{
    struct column column = column_coded(dictionary->values, dictionary->codes.count, codes);

    column.hashes = dictionary->hashes;
    return column;
}

void dictionary_trim(struct dictionary *dictionary)
{
    if (dictionary->codes.count < MAX_STRINGS && dictionary->text_size < MAX_TEXT_SIZE)
        return;
    budget_clear(dictionary->texts.budget, &dictionary->codes);
    arena_reset(&dictionary->texts);
    dictionary->text_size = 0;
}
