#include "support/unit.h"

#include "base/quantity.h"

struct example {
    const char *text;
    uint64_t value;
};

TEST(durations_are_read_in_each_form)
{
    static const struct example cases[] = {
        {"500ms", 500},
        {"5s", 5000},
        {"2m", 120000},
        {"1h", 3600000},
        {"7d", 604800000},
        {"5", 5000},
        {"0.25", 250},
        {" 1.5 S ", 1500},
        {"00:00:05", 5000},
        {"0:1:2.5000000", 62500},
        {"1.02:00:00", 93600000},
    };
    uint64_t ms;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(quantity_parse_duration(text_from(cases[i].text), &ms));
        assert_int_equal(ms, cases[i].value);
    }
}

TEST(what_is_no_duration_is_refused)
{
    static const char *const cases[] = {"",
                                        "s",
                                        "-1s",
                                        "1,5s",
                                        "5x",
                                        "1.5ms",
                                        "1..2",
                                        "00:05",
                                        "00:61:00",
                                        "0:0:60",
                                        "1e3",
                                        "99999999999999999999",
                                        "999999999999d"};
    uint64_t ms;

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_false(quantity_parse_duration(text_from(cases[i]), &ms));
}

TEST(sizes_are_read_and_both_are_printed)
{
    uint64_t bytes;

    assert_true(quantity_parse_size(TEXT_OF("256mb"), &bytes) && bytes == 256 << 20);
    assert_true(quantity_parse_size(TEXT_OF("1.5 KiB"), &bytes) && bytes == 1536);
    assert_string_equal(quantity_size(256 << 20).string, "256MB");
    assert_string_equal(quantity_size(1500).string, "1500");
    assert_string_equal(quantity_duration(90000).string, "90s");
    assert_string_equal(quantity_duration(0).string, "0ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_read_in_each_form),
        cmocka_unit_test(what_is_no_duration_is_refused),
        cmocka_unit_test(sizes_are_read_and_both_are_printed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
