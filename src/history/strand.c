#include "history/strand.h"

#include <stdlib.h>

/* A point is a byte with a bit for each lane that differs from what is expected, and then those
 * differences. Expected is the next round, and all else the same. */
enum { MAX_POINT_BYTES = 1 + LANE_COUNT * VARINT_MAX_SIZE, WORD_SIZE = 8 };

static bool grow(struct strand *strand)
{
    uint32_t capacity = strand->size + strand->size / 2 + MAX_POINT_BYTES + WORD_SIZE;
    char *bytes = realloc(strand->bytes, capacity);

    if (!bytes)
        return false;
    strand->bytes = bytes;
    strand->capacity = capacity;
    return true;
}

bool strand_add(struct strand *strand, const struct point *point, bool is_real)
{
    if (strand->capacity - strand->size < MAX_POINT_BYTES && !grow(strand))
        return false;

    char *start = strand->bytes + strand->size;
    char *end = start + 1;
    unsigned changed = 0;
    strand->last.lanes[LANE_ROUND]++;
    for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
        uint64_t difference = point->lanes[lane] - strand->last.lanes[lane];

        if (difference == 0)
            continue;
        changed |= 1U << lane;
        strand->last.lanes[lane] = point->lanes[lane];
        if (lane == LANE_VALUE && is_real) {
            format_store_u64(end, difference);
            end += WORD_SIZE;
        } else {
            end += varint_encode(format_zigzag(difference), end);
        }
    }
    *start = (char)changed;
    strand->lanes |= (uint8_t)changed;
    strand->size += (uint32_t)(end - start);
    return true;
}

static void take_differences(struct cursor cursor, bool is_real, struct sheet *sheet)
{
    size_t count = 0;

    for (; cursor_left(&cursor) > 0; count++) {
        unsigned changed = cursor.bytes.data[cursor.at++];

        for (unsigned lane = 0, lanes = sheet->lanes; lanes != 0; lane++, lanes >>= 1) {
            uint64_t difference = 0;

            if (changed >> lane & 1)
                difference = lane == LANE_VALUE && is_real ? cursor_u64(&cursor)
                                                           : format_unzigzag(varint_take(&cursor));
            sheet->numbers[lane][count] = difference;
        }
    }
    sheet->count = count;
}

/* Only the last point is kept whole, so this goes backwards. It gives the number before them. */
static uint64_t add_up(uint64_t *numbers, size_t count, uint64_t last, uint64_t expected_step)
{
    for (size_t i = count; i-- > 0;) {
        uint64_t step = numbers[i] + expected_step;

        numbers[i] = last;
        last -= step;
    }
    return last;
}

static void get_point(const struct sheet *sheet, size_t index, struct point *point)
{
    for (unsigned lane = 0; lane < LANE_COUNT; lane++)
        point->lanes[lane] = sheet->lanes >> lane & 1 ? sheet->numbers[lane][index] : 0;
}

/* Most series are of a type whose value is its raw one. False if this one takes more. */
static bool cook_plainly(struct sheet *sheet, enum formula formula)
{
    const uint64_t *raw = sheet->numbers[LANE_VALUE];
    size_t count = sheet->count;
    bool are_finite = true;

    if (!(sheet->lanes >> LANE_VALUE & 1) || sheet->lanes >> LANE_EXCEPTION & 1)
        return false;
    for (size_t i = 0; formula == FORMULA_VALUE && i < count; i++)
        sheet->values[i] = cook_plain(raw[i]);
    for (size_t i = 0; formula == FORMULA_REAL && i < count; i++) {
        sheet->values[i] = format_real(raw[i]);
        are_finite &= isfinite(sheet->values[i]) != 0;
    }
    return (formula == FORMULA_VALUE || formula == FORMULA_REAL) && are_finite;
}

void sheet_cook(struct sheet *sheet, const struct point *before, struct recipe recipe)
{
    struct point points[2];

    sheet->has_gaps = false;
    if (cook_plainly(sheet, recipe.type->formula))
        return;
    for (size_t i = 0; i < sheet->count; i++) {
        get_point(sheet, i, &points[i % 2]);
        sheet->values[i] = point_value(&points[i % 2], before, recipe);
        sheet->has_gaps |= isnan(sheet->values[i]) != 0;
        before = &points[i % 2];
    }
}

/* Without the point before it, the first value may be an exception. */
static void cut_loose(struct sheet *sheet, struct recipe recipe)
{
    uint64_t *exceptions = sheet->numbers[LANE_EXCEPTION];
    struct point first;

    get_point(sheet, 0, &first);
    point_set_value(&first, NULL, recipe, sheet->values[0]);
    if (!(sheet->lanes >> LANE_EXCEPTION & 1))
        memset(exceptions, 0, sheet->count * sizeof *exceptions);
    sheet->lanes |= 1U << LANE_EXCEPTION;
    exceptions[0] = first.lanes[LANE_EXCEPTION];
}

void strand_unwind(const struct strand *strand, bool is_whole, struct recipe recipe,
                   struct sheet *sheet)
{
    size_t start = is_whole ? 0 : strand->mark;
    struct point before = {0};

    sheet->lanes = strand->lanes | 1U << LANE_ROUND;
    take_differences((struct cursor){{(const uint8_t *)strand->bytes, strand->size}, start},
                     counter_type_is_real(recipe.type), sheet);
    for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
        if (sheet->lanes >> lane & 1)
            before.lanes[lane] = add_up(sheet->numbers[lane], sheet->count,
                                        strand->last.lanes[lane], lane == LANE_ROUND);
    }
    sheet_cook(sheet, start > 0 ? &before : NULL, recipe);
    if (start > 0 && sheet->count > 0)
        cut_loose(sheet, recipe);
}

void strand_clear(struct strand *strand)
{
    free(strand->bytes);
    *strand = (struct strand){0};
}
