#include "base/decimal.h"

#include "base/bytes.h"
#include "base/compiler.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DIGITS = 19, MAX_EXACT_POWER = 22, MAX_POWER = 27, MAX_EXPONENT = 99999 };

#define ONES UINT64_C(0x0101010101010101)

/* digits * 10^exponent, and a little more if it is cut. */
struct scan {
    const char *next, *end;
    uint64_t digits;
    int exponent;
    bool is_cut;
};

static bool is_at_digit(const struct scan *scan)
{
    return scan->next < scan->end && (unsigned char)(*scan->next - '0') < 10;
}

static bool take(struct scan *scan, char byte)
{
    bool is_there = scan->next < scan->end && *scan->next == byte;

    scan->next += is_there;
    return is_there;
}

/* Neighbours are joined into pairs, the pairs into fours, and those into one. */
static inline bool take_eight_digits(struct scan *scan)
{
    if (scan->end - scan->next < 8)
        return false;

    uint64_t word = bytes_load_u64((const uint8_t *)scan->next, false) - '0' * ONES;
    if ((word | (word + (0x80 - 10) * ONES)) & 0x80 * ONES)
        return false;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    scan->digits = scan->digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    scan->next += 8;
    return true;
}

/* Past MAX_DIGITS the digits overflow. */
static inline void take_digits(struct scan *scan)
{
    for (; is_at_digit(scan); scan->next++)
        scan->digits = scan->digits * 10 + (uint64_t)(*scan->next - '0');
}

/* Goes over the digits again, and keeps the significant ones that fit. */
static inline void cut_digits(struct scan *scan, const char *start, char mark)
{
    scan->digits = 0;
    for (const char *at = start; at < scan->next; at++) {
        if (*at == mark)
            continue;
        if (scan->digits < UINT64_C(1000000000000000000)) {
            scan->digits = scan->digits * 10 + (uint64_t)(*at - '0');
        } else {
            scan->exponent++;
            scan->is_cut |= *at != '0';
        }
    }
}

static inline void take_exponent(struct scan *scan)
{
    const char *start = scan->next;
    int exponent = 0;

    if (scan->next == scan->end || (*scan->next | ('e' - 'E')) != 'e')
        return;
    scan->next++;

    bool is_negative = !take(scan, '+') && take(scan, '-');
    if (!is_at_digit(scan)) {
        scan->next = start;
        return;
    }
    for (; is_at_digit(scan); scan->next++)
        exponent = exponent < MAX_EXPONENT ? exponent * 10 + (*scan->next - '0') : exponent;
    scan->exponent += is_negative ? -exponent : exponent;
}

#ifdef __SIZEOF_INT128__
/* digits / 10^power. That is digits / 5^power, which whole numbers give to 62 bits or more, times a
 * power of two. With the remainder in the last bit, the one rounding is the right one. */
static double divide(uint64_t digits, int power)
{
    __extension__ typedef unsigned __int128 wide;
    static const uint64_t fives[MAX_POWER + 1] = {1,
                                                  5,
                                                  25,
                                                  125,
                                                  625,
                                                  3125,
                                                  15625,
                                                  78125,
                                                  390625,
                                                  1953125,
                                                  9765625,
                                                  48828125,
                                                  244140625,
                                                  1220703125,
                                                  6103515625,
                                                  30517578125,
                                                  152587890625,
                                                  762939453125,
                                                  3814697265625,
                                                  19073486328125,
                                                  95367431640625,
                                                  476837158203125,
                                                  2384185791015625,
                                                  11920928955078125,
                                                  59604644775390625,
                                                  298023223876953125,
                                                  1490116119384765625,
                                                  7450580596923828125};
    int digits_shift = __builtin_clzll(digits);
    int divisor_shift = __builtin_clzll(fives[power]);
    uint64_t divisor = fives[power] << divisor_shift;
    wide dividend = (wide)(digits << digits_shift) << 62;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    bool has_remainder = quotient * divisor != (uint64_t)dividend;
    uint64_t scale_bits = (uint64_t)(1023 + divisor_shift - digits_shift - 62 - power) << 52;
    double scale;

    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(int64_t)(quotient | has_remainder) * scale;
}
#else
static double divide(uint64_t digits, int power)
{
    (void)digits;
    (void)power;
    return NAN;
}
#endif

/* NAN if only libc can tell. */
static inline double scale_quickly(struct scan scan)
{
    static const double tens[MAX_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

    if (scan.exponent == 0 && scan.digits <= INT64_MAX)
        return (double)(int64_t)scan.digits;
    /* Both numbers are exact as doubles, so one operation rounds once. */
    if (scan.digits <= UINT64_C(1) << 53 && abs(scan.exponent) <= MAX_EXACT_POWER)
        return scan.exponent < 0 ? (double)(int64_t)scan.digits / tens[-scan.exponent]
                                 : (double)(int64_t)scan.digits * tens[scan.exponent];
    if (scan.digits == 0 || scan.exponent > 0 || scan.exponent < -MAX_POWER)
        return NAN;

    double value = divide(scan.digits, -scan.exponent);
    return !scan.is_cut || value == divide(scan.digits + 1, -scan.exponent) ? value : NAN;
}

NOT_INLINE static double ask_libc(struct text number, char mark)
{
    char copy[DECIMAL_MAX_SIZE + 1];

    memcpy(copy, number.data, number.size);
    copy[text_find(number, mark)] = '.';
    copy[number.size] = '\0';
    return strtod(copy, NULL);
}

size_t decimal_read(struct text text, char mark, double *value)
{
    if (text.size == 0)
        return 0;

    bool is_negative = text.data[0] == '-';
    const char *start = text.data + (is_negative || text.data[0] == '+');
    struct scan scan = {start, text.data + text_head(text, DECIMAL_MAX_SIZE).size};

    take_digits(&scan);
    ptrdiff_t count = scan.next - start;
    if (take(&scan, mark)) {
        const char *fraction = scan.next;

        while (take_eight_digits(&scan))
            continue;
        take_digits(&scan);
        scan.exponent = -(int)(scan.next - fraction);
        count -= scan.exponent;
    }
    if (count == 0)
        return 0;
    if (count > MAX_DIGITS)
        cut_digits(&scan, start, mark);
    take_exponent(&scan);

    double magnitude = scale_quickly(scan);
    if (isnan(magnitude)) {
        magnitude = ask_libc((struct text){start, (size_t)(scan.next - start)}, mark);
        if (isinf(magnitude))
            return 0;
    }
    *value = is_negative ? -magnitude : magnitude;
    return (size_t)(scan.next - text.data);
}
