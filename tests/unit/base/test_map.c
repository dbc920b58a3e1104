#include "support/unit.h"

#include "base/hash.h"
#include "base/map.h"

TEST(it_agrees_with_an_array_through_puts_and_removals)
{
    enum { KEYS = 300 };
    uint32_t model[KEYS] = {0}; /* 0: not there */
    struct map map = {0};
    uint32_t value;

    for (uint32_t step = 1; step < 3000; step++) {
        uint64_t dice = hash_pair(step, 7);
        size_t count = 0;

        model[dice % KEYS] = dice >> 32 & 1 ? step : 0;
        if (model[dice % KEYS])
            assert_true(map_put(&map, dice % KEYS, step));
        else
            map_remove(&map, dice % KEYS);
        for (size_t key = 0; key < KEYS; key++) {
            assert_int_equal(map_get(&map, key, &value) ? value : 0, model[key]);
            count += model[key] != 0;
        }
        assert_int_equal(map.count, count);
    }
    map_clear(&map);
    assert_false(map_get(&map, 1, NULL));
    map_release(&map);
}

TEST(clearing_keeps_the_memory_unless_it_was_far_too_much)
{
    struct map map = {0};

    for (uint32_t key = 0; key < 10000; key++)
        assert_true(map_put(&map, key, key));
    map_clear(&map);
    assert_true(map.capacity > 10000);
    assert_true(map_put(&map, 1, 1));
    map_clear(&map);
    assert_int_equal(map.capacity, 0);
    assert_false(map_get(&map, 1, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array_through_puts_and_removals),
        cmocka_unit_test(clearing_keeps_the_memory_unless_it_was_far_too_much),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
