#include "formats/xpress.h"
#include "support/unit.h"

static uint8_t out[70000];

static struct text inflate(struct text input, size_t size)
{
    return (struct text){(const char *)out, xpress_inflate(bytes_from_text(input), out, size)};
}

TEST(a_match_may_overlap_what_it_writes)
{
    assert_text(inflate(TEXT_OF("\0\0\0\x10xyz\x14\0!"), 11), "xyzxyzxyzx!");
}

TEST(two_long_matches_share_a_byte)
{
    assert_text(inflate(TEXT_OF("\0\0\0\x50x\7\0\x21y\7\0"), 25), "xxxxxxxxxxxxyyyyyyyyyyyyy");
}

TEST(lengths_grow_to_8_16_and_32_bits)
{
    assert_int_equal(inflate(TEXT_OF("\0\0\0\x40x\7\0\x0F\x05"), sizeof out).size, 1 + 30);
    assert_int_equal(inflate(TEXT_OF("\0\0\0\x40x\7\0\x0F\xFF\0\1"), sizeof out).size, 1 + 259);
    assert_int_equal(inflate(TEXT_OF("\0\0\0\x40x\7\0\x0F\xFF\0\0\0\0\1\0"), sizeof out).size,
                     1 + 65539);
}

TEST(it_stops_at_a_cut_and_at_a_match_that_does_not_fit)
{
    assert_text(inflate(TEXT_OF("\0\0\0\x10xyz\x14"), 11), "xyz");
    assert_text(inflate(TEXT_OF("\0\0\0\x10xyz\x1C\0"), 11), "xyz");
    assert_text(inflate(TEXT_OF("\0\0\0\x10xyz\x14\0"), 9), "xyz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_match_may_overlap_what_it_writes),
        cmocka_unit_test(two_long_matches_share_a_byte),
        cmocka_unit_test(lengths_grow_to_8_16_and_32_bits),
        cmocka_unit_test(it_stops_at_a_cut_and_at_a_match_that_does_not_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
