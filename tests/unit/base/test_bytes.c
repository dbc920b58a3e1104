#include "base/bytes.h"
#include "support/unit.h"

static const uint8_t data[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 0xFE};
static const struct bytes bytes = {data, sizeof data};

TEST(numbers_are_read_in_either_order_and_unaligned)
{
    struct cursor little = {.bytes = bytes};
    struct cursor big = {.bytes = bytes, .is_big_endian = true};

    assert_int_equal(cursor_u16(&little), 0x0201);
    assert_int_equal(cursor_u32(&little), 0x06050403);
    assert_int_equal(cursor_u64(&little), UINT64_C(0xFE0D0C0B0A090807));
    assert_int_equal(cursor_u16(&big), 0x0102);
    assert_int_equal(cursor_u32(&big), 0x03040506);
    assert_int_equal(cursor_u64(&big), UINT64_C(0x0708090A0B0C0DFE));
    assert_false(little.failed || big.failed);
    assert_int_equal(cursor_left(&big), 0);
}

TEST(a_read_past_the_end_fails_and_so_do_all_after_it)
{
    struct cursor cursor = {.bytes = bytes_head(bytes, 7)};

    assert_int_equal(cursor_u64(&cursor), 0);
    assert_true(cursor.failed);
    cursor_seek(&cursor, 0);
    assert_int_equal(cursor_u16(&cursor), 0);
    assert_int_equal(cursor_take(&cursor, 1).size, 0);
    assert_true(cursor_part(&cursor, 0).failed);
}

TEST(a_read_at_an_offset_stays_within_the_bytes)
{
    const struct cursor cursor = {.bytes = bytes, .at = 5};

    assert_int_equal(cursor_u32_at(&cursor, 10), 0xFE0D0C0B);
    assert_int_equal(cursor_u32_at(&cursor, 11), 0);
    assert_int_equal(cursor_u64_at(&cursor, 6), UINT64_C(0xFE0D0C0B0A090807));
    assert_int_equal(cursor_u64_at(&cursor, 7), 0);
    assert_int_equal(cursor_u64_at(&cursor, UINT32_MAX - 3), 0);
}

TEST(vast_sizes_do_not_wrap)
{
    struct cursor skipped = {.bytes = bytes, .at = 2};
    struct cursor sought = {.bytes = bytes};

    assert_false(cursor_skip(&skipped, SIZE_MAX - 1));
    cursor_seek(&sought, sizeof data);
    assert_false(sought.failed);
    cursor_seek(&sought, sizeof data + 1);
    assert_true(sought.failed);
    assert_int_equal(bytes_skip(bytes, SIZE_MAX).size, 0);
    assert_int_equal(bytes_head(bytes, SIZE_MAX).size, sizeof data);
}

TEST(a_part_keeps_the_order_and_has_its_own_end)
{
    struct cursor whole = {.bytes = bytes, .at = 1, .is_big_endian = true};
    struct cursor part = cursor_part(&whole, 3);

    assert_int_equal(cursor_u16(&part), 0x0203);
    assert_int_equal(cursor_u16(&part), 0);
    assert_true(part.failed);
    assert_int_equal(cursor_u16(&whole), 0x0506);
}

TEST(a_start_is_compared_within_the_bytes)
{
    assert_true(bytes_start_with(bytes, TEXT_OF("\1\2")));
    assert_false(bytes_start_with(bytes, TEXT_OF("\1\3")));
    assert_false(bytes_start_with(bytes_head(bytes, 1), TEXT_OF("\1\2")));
    assert_true(bytes_start_with((struct bytes){0}, TEXT_OF("")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_in_either_order_and_unaligned),
        cmocka_unit_test(a_read_past_the_end_fails_and_so_do_all_after_it),
        cmocka_unit_test(a_read_at_an_offset_stays_within_the_bytes),
        cmocka_unit_test(vast_sizes_do_not_wrap),
        cmocka_unit_test(a_part_keeps_the_order_and_has_its_own_end),
        cmocka_unit_test(a_start_is_compared_within_the_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
