#include "base/nearest.h"

#include "base/utf8.h"

#include <string.h>

enum { MAX_LETTERS = 96 }; /* the rest of a longer name is not compared */

struct word {
    uint32_t letters[MAX_LETTERS];
    size_t size;
};

static struct word spell(struct text text)
{
    struct word word = {0};

    while (text.size > 0 && word.size < MAX_LETTERS)
        word.letters[word.size++] = utf8_lower(utf8_next(&text));
    return word;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with their neighbour. */
static size_t edit_distance(const struct word *a, const struct word *b)
{
    size_t rows[3][MAX_LETTERS + 1] = {0};

    for (size_t i = 0; i <= a->size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];

        for (size_t j = 0; j <= b->size; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + (a->letters[i - 1] != b->letters[j - 1]));
            if (i > 1 && j > 1 && a->letters[i - 1] == b->letters[j - 2] &&
                a->letters[i - 2] == b->letters[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a->size % 3][b->size];
}

static bool contains(const struct word *whole, const struct word *part)
{
    for (size_t at = 0; at + part->size <= whole->size; at++) {
        if (memcmp(whole->letters + at, part->letters, part->size * sizeof *part->letters) == 0)
            return true;
    }
    return false;
}

bool nearest_offer(struct nearest *nearest, struct text name)
{
    struct word typed = spell(nearest->typed);
    struct word offered = spell(name);
    size_t distance = edit_distance(&typed, &offered);
    bool is_slip = distance <= (typed.size + 1) / 3;
    bool is_part = typed.size >= 3 && offered.size >= 3 &&
                   (contains(&offered, &typed) || contains(&typed, &offered));

    if ((!is_slip && !is_part) || (nearest->name.size > 0 && distance >= nearest->distance))
        return false;
    nearest->name = name;
    nearest->distance = distance;
    return true;
}
