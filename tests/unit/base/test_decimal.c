#include "support/unit.h"

#include "base/decimal.h"
#include "base/hash.h"

#include <stdio.h>

TEST(a_number_ends_where_it_cannot_go_on)
{
    static const struct {
        const char *text;
        size_t size;
        double value;
    } cases[] = {
        {"-12;", 3, -12},
        {"+,5", 3, 0.5},
        {"7,", 2, 7},
        {"1.5", 1, 1},
        {"2e", 1, 2},
        {"2E+x", 1, 2},
        {"1,25e-005", 9, 1.25e-5},
        {"0,1234567:9", 9, 0.1234567},
        {"1e-99999999999", 14, 0},
        {"18446744073709551616", 20, 0x1p64},
        {"4503599627370497,5", 18, 4503599627370498.0},
        {"", 0},
        {"-", 0},
        {",", 0},
        {"e5", 0},
        {"1e999", 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = 0;

        assert_int_equal(decimal_read(text_from(cases[i].text), ',', &value), cases[i].size);
        assert_true(value == cases[i].value);
    }
}

TEST(what_perfmon_prints_reads_back_as_it_was)
{
    for (uint64_t i = 1; i <= 20000; i++) {
        double printed = (double)(hash_number(i) >> i % 60) / (double)(hash_number(~i) >> i % 47);
        double value = -1;
        char text[40];

        snprintf(text, sizeof text, "%.*g", 17 + (int)(i % 4), printed);
        assert_int_equal(decimal_read(text_from(text), '.', &value), text_from(text).size);
        assert_true(value == printed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_ends_where_it_cannot_go_on),
        cmocka_unit_test(what_perfmon_prints_reads_back_as_it_was),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
