#include "sinks/screen/amount.h"

#include "support/unit.h"

#include <float.h>
#include <math.h>

TEST(the_unit_suits_the_size)
{
    static const struct {
        double value;
        const char *unit, *expected;
    } cases[] = {
        {0, "bytes", "0B"},          {999, "bytes", "999B"},      {1000, "bytes", "0.977KiB"},
        {-1536, "bytes", "-1.5KiB"}, {2000, "MiB", "1.95GiB"},    {0.5, "KiB/s", "512B/s"},
        {0.0032, "s", "3.2ms"},      {-0.0, "s", "0s"},           {90, "s", "90s"},
        {9000, "s", "2.5h"},         {1500, "ms/s", "1.5s/s"},    {1e9, "bits/s", "1Gbit/s"},
        {2100, "MHz", "2.1GHz"},     {12.54, "%", "12.5%"},       {1600, "%", "1600%"},
        {4194304, "", "4194304"},    {12345678, "/s", "12.3M/s"}, {0.00123, "", "0.001"},
        {999.7, "", "1000"},         {NAN, "bytes/s", "-"},       {-DBL_MAX, "%", "-1.8e+308%"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(amount_format(cases[i].value, cases[i].unit, true).string,
                            cases[i].expected);
    assert_string_equal(amount_format(2048, "bytes/s", false).string, "2KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_unit_suits_the_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
