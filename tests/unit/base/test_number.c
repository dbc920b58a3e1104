#include "support/unit.h"

#include "base/hash.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(the_wire_gets_six_digits_and_no_exponent)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {
        {0, "0"},
        {-0.0, "0"},
        {2048, "2048"},
        {-1.5, "-1.5"},
        {1.6925116, "1.69251"},
        {0.0004, "0.0004"},
        {0.000599983, "0.000599983"},
        {3019.49343554114, "3019.493"},
        {999.9996, "1000"},
        {0.99999999, "1"},
        {1234567.891, "1234567.891"},
        {1e21, "1000000000000000000000"},
        {9007199254740992.0, "9007199254740992"},
        {-1.25e-20, "-0.0000000000000000000125"},
    };
    struct buffer text = {.limit = 1000};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        buffer_truncate(&text, 0);
        number_add(&text, cases[i].value);
        assert_text(buffer_text(&text), cases[i].text);
    }
    buffer_release(&text);
}

TEST(any_double_reads_back)
{
    struct buffer text = {.limit = 1000};
    uint64_t start = unit_seed();

    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint64_t bits = hash_pair(seed, start);
        double value;

        /* Every other one is of an everyday size. */
        if (seed % 2)
            bits = (bits & ~(UINT64_C(0x7FF) << 52)) | (960 + seed / 2 % 128) << 52;
        memcpy(&value, &bits, sizeof value);
        if (!isnormal(value))
            continue;
        buffer_truncate(&text, 0);
        number_add(&text, value);
        assert_int_equal(strspn(buffer_string(&text), "-.0123456789"), text.size);
        assert_true(fabs(strtod(buffer_string(&text), NULL) / value - 1) <= 5.001e-6);
        buffer_truncate(&text, 0);
        number_add_exact(&text, value);
        assert_true(strtod(buffer_string(&text), NULL) == value);
    }
    buffer_release(&text);
}

TEST(ticks_in_seconds_are_written_as_libc_would)
{
    struct buffer text = {.limit = 100};
    uint64_t start = unit_seed();

    for (uint64_t seed = 0; seed < 20000; seed++) {
        double ticks = (double)(hash_pair(seed, start) % UINT64_C(999999999999999) >> seed % 48);
        double value = (seed % 3 ? ticks : -ticks - 1) / 1e7;
        char expected[32];

        snprintf(expected, sizeof expected, "%.15g", value);
        buffer_truncate(&text, 0);
        number_add_exact(&text, value);
        assert_text(buffer_text(&text), expected);
    }
    buffer_release(&text);
}

TEST(integers_are_exact_at_their_ends)
{
    struct buffer text = {.limit = 100};

    number_add_u64(&text, UINT64_MAX);
    number_add_i64(&text, INT64_MIN);
    assert_text(buffer_text(&text), "18446744073709551615-9223372036854775808");
    buffer_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wire_gets_six_digits_and_no_exponent),
        cmocka_unit_test(any_double_reads_back),
        cmocka_unit_test(ticks_in_seconds_are_written_as_libc_would),
        cmocka_unit_test(integers_are_exact_at_their_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
