#include "history/column.h"

#include "base/hash.h"
#include "support/unit.h"

enum { COUNT = 600 };

/* Reads it back both ways, and returns its size. */
static size_t round_trip(const uint64_t *numbers, size_t count, bool are_real)
{
    struct buffer out = {.limit = 1 << 20};
    uint64_t copy[COUNT];

    memcpy(copy, numbers, count * sizeof *copy);
    column_add(&out, copy, count, are_real);

    struct bytes bytes = bytes_from_text(buffer_text(&out));
    struct column_reader reader = column_begin(bytes);
    assert_true(column_read(bytes, copy, count));
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(copy[i], numbers[i]);
        assert_int_equal(column_next(&reader), numbers[i]);
    }
    assert_false(reader.cursor.failed);
    assert_int_equal(cursor_left(&reader.cursor), 0);
    assert_false(column_read(bytes_head(bytes, 1), copy, count));
    buffer_release(&out);
    return bytes.size;
}

TEST(a_constant_and_a_steady_climb_are_nearly_free)
{
    uint64_t numbers[COUNT];

    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = 1234567;
    assert_in_range(round_trip(numbers, COUNT, false), 1, 10);
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = 1234567 + i * 10000000;
    assert_in_range(round_trip(numbers, COUNT, false), 1, 14);
}

TEST(pages_of_memory_cost_a_byte)
{
    uint64_t numbers[COUNT];

    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = (1000000 + hash_number(i) % 50) * 4096;
    assert_in_range(round_trip(numbers, COUNT, false), 1, COUNT + 30);
}

TEST(decimals_cost_what_their_digits_do)
{
    uint64_t numbers[COUNT];

    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = format_bits(((double)(hash_number(i) % 8000) - 4000) / 100);
    assert_in_range(round_trip(numbers, COUNT, true), 1, 2 * COUNT + 10);
}

TEST(every_mix_of_extremes_comes_back_bit_for_bit)
{
    const uint64_t extremes[] = {0,
                                 1,
                                 UINT64_MAX,
                                 INT64_MAX,
                                 UINT64_C(1) << 63,
                                 UINT64_C(1) << 62,
                                 UINT64_C(0x7FF0) << 48,
                                 UINT64_C(0xFFF8000000000123),
                                 format_bits(0.1),
                                 format_bits(0.1 + 0.2),
                                 format_bits(1e-22),
                                 format_bits(-1e15),
                                 format_bits(0x1p51),
                                 format_bits(5)};
    size_t size = COUNT_OF(extremes);

    for (size_t mix = 0; mix < size * size * size * size; mix++) {
        const uint64_t numbers[] = {extremes[mix % size], extremes[mix / size % size],
                                    extremes[mix / size / size % size],
                                    extremes[mix / size / size / size]};

        round_trip(numbers, 1 + mix / 7 % COUNT_OF(numbers), false);
        round_trip(numbers, 1 + mix / 7 % COUNT_OF(numbers), true);
    }
}

TEST(random_walks_come_back_bit_for_bit)
{
    uint64_t seed = unit_seed();

    for (size_t trial = 0; trial < 2000; trial++) {
        size_t count = 1 + (size_t)unit_below(&seed, COUNT);
        uint64_t reach = UINT64_C(1) << unit_below(&seed, 64);
        uint64_t scale = 1 + unit_below(&seed, 4096);
        uint64_t number = 0, step = 0, numbers[COUNT];
        bool are_real = trial % 2;

        for (size_t i = 0; i < count; i++) {
            if (unit_below(&seed, 1 + trial % 9) == 0)
                step = unit_below(&seed, reach) - reach / 4;
            number += step * scale;
            numbers[i] = are_real ? format_bits((double)(int64_t)number / 100) : number;
        }
        round_trip(numbers, count, are_real);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_and_a_steady_climb_are_nearly_free),
        cmocka_unit_test(pages_of_memory_cost_a_byte),
        cmocka_unit_test(decimals_cost_what_their_digits_do),
        cmocka_unit_test(every_mix_of_extremes_comes_back_bit_for_bit),
        cmocka_unit_test(random_walks_come_back_bit_for_bit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
