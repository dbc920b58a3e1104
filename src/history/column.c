#include "history/column.h"

/* What the residuals are. A column's first byte is its coding, and its decimals above that. */
enum coding {
    CODING_PLAIN, /* the numbers themselves */
    CODING_STEPS, /* from the number before */
    CODING_BENDS, /* from the step before */
    CODING_BITS,  /* the bits that differ from the number before */
    CODING_COUNT,
};

enum { NOT_DECIMAL = 0, WORD_SIZE = 8, SIZE_BITS = 4 };

/* By decimals, which are 1 more than the digits after the point. Each is exact. */
static const double powers[] = {0,    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14,
                                1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static uint64_t from_decimal(uint64_t digits, unsigned decimals)
{
    double value = (double)(int64_t)digits / powers[decimals];

    memcpy(&digits, &value, sizeof digits);
    return digits;
}

/* --- Writing -------------------------------------------------------------------------------- */

/* Beyond this, rounding the product no longer finds the digits. */
#define MAX_DIGITS 0x1p51

static uint64_t to_decimal(double value, unsigned decimals)
{
    double scaled = value * powers[decimals];

    return (uint64_t)(int64_t)(scaled + (scaled < 0 ? -0.5 : 0.5));
}

static bool is_decimal(uint64_t bits, unsigned decimals)
{
    return fabs(format_real(bits) * powers[decimals]) < MAX_DIGITS &&
           from_decimal(to_decimal(format_real(bits), decimals), decimals) == bits;
}

/* Turns the reals into whole numbers, if some power of ten makes them all so. */
static unsigned make_whole(uint64_t *numbers, size_t count)
{
    unsigned decimals = 1;
    size_t unsure = 0; /* these were tried with fewer decimals */

    for (size_t i = 0; i < count; i++) {
        for (; !is_decimal(numbers[i], decimals); unsure = i) {
            if (++decimals == COUNT_OF(powers))
                return NOT_DECIMAL;
        }
    }
    for (size_t i = 0; i < unsure; i++) {
        if (!is_decimal(numbers[i], decimals))
            return NOT_DECIMAL;
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = to_decimal(format_real(numbers[i]), decimals);
    return decimals;
}

static uint64_t magnitude(uint64_t number)
{
    return number >> 63 ? 0 - number : number;
}

/* About how many bytes it takes. */
static unsigned cost(uint64_t residual)
{
    uint64_t size = magnitude(residual);

    return (unsigned)(size != 0) + (size >> 6 != 0) + (size >> 13 != 0) + (size >> 20 != 0) +
           (size >> 27 != 0) + 2U * (size >> 41 != 0);
}

/* Judges by a part of a long column. */
static enum coding best_coding(const uint64_t *numbers, size_t count)
{
    enum { PROBES = 64 };
    unsigned plain = 0;
    unsigned steps = 0;
    unsigned bends = 0;

    for (size_t i = 2; i < count; i += count / PROBES + 1) {
        uint64_t step = numbers[i] - numbers[i - 1];

        plain += cost(numbers[i]);
        steps += cost(step);
        bends += cost(step - (numbers[i - 1] - numbers[i - 2]));
    }
    if (plain < steps && plain <= bends)
        return CODING_PLAIN;
    return bends < steps ? CODING_BENDS : CODING_STEPS;
}

static void take_differences(uint64_t *numbers, size_t count)
{
    for (size_t i = count; i-- > 1;)
        numbers[i] -= numbers[i - 1];
}

/* Divides them by their greatest common divisor: pages of memory, or ticks of a coarse clock. */
static uint64_t take_scale(uint64_t *residuals, size_t count)
{
    uint64_t scale = 0;

    for (size_t i = 0; i < count && scale != 1; i++) {
        for (uint64_t rest = magnitude(residuals[i]); rest != 0;) {
            uint64_t remainder = scale % rest;

            scale = rest;
            rest = remainder;
        }
    }
    if (scale <= 1 || scale > INT64_MAX)
        return 1;
    for (size_t i = 0; i < count; i++)
        residuals[i] = (uint64_t)((int64_t)residuals[i] / (int64_t)scale);
    return scale;
}

/* Without the zero bytes at either end. It may write up to a word past what it counts. */
static size_t encode_bits(uint64_t bits, char *out)
{
    unsigned skipped = 0;
    unsigned size = WORD_SIZE;

    for (; (bits & 0xFF) == 0; bits >>= 8)
        skipped++;
    while (bits >> (8 * size - 8) == 0)
        size--;
    out[0] = (char)(skipped << SIZE_BITS | size);
    format_store_u64(out + 1, bits);
    return 1 + size;
}

static char *encode_residuals(const uint64_t *residuals, size_t count, enum coding coding,
                              char *out)
{
    for (size_t i = 0; i < count;) {
        size_t first = i++;

        if (residuals[first] == 0) {
            while (i < count && residuals[i] == 0)
                i++;
            *out++ = 0;
            out += varint_encode(i - first - 1, out);
        } else if (coding == CODING_BITS) {
            out += encode_bits(residuals[first], out);
        } else {
            out += varint_encode(format_zigzag(residuals[first]), out);
        }
    }
    return out;
}

void column_add(struct buffer *out, uint64_t *numbers, size_t count, bool are_real)
{
    char *start = buffer_reserve(out, (count + 3) * VARINT_MAX_SIZE);
    unsigned decimals = are_real ? make_whole(numbers, count) : NOT_DECIMAL;
    enum coding coding =
        are_real && decimals == NOT_DECIMAL ? CODING_BITS : best_coding(numbers, count);
    char *end = start;

    if (!start)
        return;
    *end++ = (char)(decimals * CODING_COUNT + coding);
    end += varint_encode(format_zigzag(numbers[0]), end);
    if (coding == CODING_BITS) {
        for (size_t i = count; i-- > 1;)
            numbers[i] ^= numbers[i - 1];
    } else if (count > 1) {
        if (coding != CODING_PLAIN)
            take_differences(numbers, count);
        if (coding == CODING_BENDS)
            take_differences(numbers + 1, count - 1);
        end += varint_encode(take_scale(numbers + 1, count - 1), end);
    }
    out->size += (size_t)(encode_residuals(numbers + 1, count - 1, coding, end) - start);
}

/* --- Reading -------------------------------------------------------------------------------- */

static inline uint64_t take_bits(struct cursor *cursor)
{
    unsigned sizes = cursor_u8(cursor);
    unsigned size = sizes % (1U << SIZE_BITS);
    unsigned skipped = sizes >> SIZE_BITS;
    uint64_t bits = 0;

    cursor->failed |= size + skipped > WORD_SIZE;
    if (size == 0 || !cursor_skip(cursor, size))
        return 0;

    const uint8_t *bytes = cursor->bytes.data + cursor->at - size;
    if (cursor_left(cursor) >= WORD_SIZE)
        return (bytes_load_u64(bytes, false) & UINT64_MAX >> (64 - 8 * size)) << 8 * skipped;
    for (unsigned i = 0; i < size; i++)
        bits |= (uint64_t)bytes[i] << 8 * (i + skipped);
    return bits;
}

/* As varint_take, which checks each byte. Most numbers are short, and far from the end. */
static inline uint64_t take_number(struct cursor *cursor)
{
    enum { SHORT_BYTES = 4 };
    uint64_t number = 0;

    if (cursor_left(cursor) >= SHORT_BYTES) {
        const uint8_t *bytes = cursor->bytes.data + cursor->at;

        for (unsigned i = 0; i < SHORT_BYTES; i++) {
            number |= (uint64_t)(bytes[i] % VARINT_MORE) << 7 * i;
            if (bytes[i] < VARINT_MORE) {
                cursor->at += i + 1;
                return number;
            }
        }
    }
    return varint_take(cursor);
}

static inline uint64_t take_residual(struct column_reader *reader)
{
    if (reader->zeros > 0) {
        reader->zeros--;
        return 0;
    }

    uint64_t residual = reader->coding == CODING_BITS
                            ? take_bits(&reader->cursor)
                            : format_unzigzag(take_number(&reader->cursor));
    if (residual == 0)
        reader->zeros = varint_take(&reader->cursor);
    return residual * reader->scale;
}

static inline uint64_t advance(struct column_reader *reader)
{
    uint64_t residual = take_residual(reader);

    switch (reader->coding) {
    case CODING_PLAIN:
        return reader->number = residual;
    case CODING_STEPS:
        return reader->number += residual;
    case CODING_BENDS:
        return reader->number += reader->step += residual;
    default:
        return reader->number ^= residual;
    }
}

struct column_reader column_begin(struct bytes column)
{
    struct column_reader reader = {.cursor = {.bytes = column}};
    uint8_t first = cursor_u8(&reader.cursor);

    reader.coding = first % CODING_COUNT;
    if (first / CODING_COUNT < COUNT_OF(powers))
        reader.decimals = first / CODING_COUNT;
    else
        reader.cursor.failed = true;
    return reader;
}

/* A scale of 0 says that nothing has been read. */
static uint64_t take_first(struct column_reader *reader)
{
    struct cursor *cursor = &reader->cursor;

    reader->number = format_unzigzag(varint_take(cursor));
    reader->scale =
        reader->coding != CODING_BITS && cursor_left(cursor) > 0 ? varint_take(cursor) : 1;
    cursor->failed |= reader->scale == 0;
    return reader->number;
}

uint64_t column_next(struct column_reader *reader)
{
    uint64_t number = reader->scale == 0 ? take_first(reader) : advance(reader);

    return reader->decimals == NOT_DECIMAL ? number : from_decimal(number, reader->decimals);
}

bool column_read(struct bytes column, uint64_t *numbers, size_t count)
{
    struct column_reader begun = column_begin(column);

    numbers[0] = take_first(&begun);

    /* A copy that no pointer leaves can stay in registers. */
    struct column_reader reader = begun;
    for (size_t i = 1; i < count;) {
        numbers[i++] = advance(&reader);
        /* The rest of a run of zeros. Only CODING_BENDS has a step. */
        for (; reader.zeros > 0 && i < count; reader.zeros--)
            numbers[i++] = reader.number += reader.step;
    }
    for (size_t i = 0; reader.decimals != NOT_DECIMAL && i < count; i++)
        numbers[i] = from_decimal(numbers[i], reader.decimals);
    return !reader.cursor.failed;
}
